import { expect, test } from 'bun:test';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { findProgram } from '../../src/platform/program.ts';
import { judgeConfig } from '../../src/platform/sandbox/git.ts';
import { coversUrl } from '../../src/platform/sandbox/openings.ts';
import { withoutCredentials } from '../../src/platform/sandbox/tool-settings.ts';
import { holds } from '../support/property.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

test('a config with no line at risk holds, as git reads it, only harmless keys', async () => {
  const piece = fc.constantFrom(
    ...[
      '[core]',
      '[user]',
      '[Branch "a"]',
      '[alias]',
      '[core] pager = x',
      '[user] #',
      '[core.x]',
      '[branch "a\\"]',
    ],
    ...[
      'name = a',
      'name = a\\',
      'name = "a',
      'pager = x',
      'bare = true',
      'merge = x',
      '# c',
      '# c\\',
      '\r',
      ' ',
      '"',
    ],
  );
  const file = fc.array(
    fc.tuple(piece, fc.constantFrom('\n', '\n', '\r\n', '\r', '')),
    { maxLength: 6 },
  );
  const folder = tempDir();
  let accepted = 0;
  const agrees = (pieces) => {
    const text = `[user]\n${pieces.flat().join('')}`;
    if (judgeConfig(text, () => true).some(({ risk }) => risk)) return;
    accepted++;
    writeFiles(folder, { config: text });
    const keys = Bun.spawnSync([
      'git',
      'config',
      '-f',
      join(folder, 'config'),
      '-l',
      '--name-only',
    ]).stdout.toString();
    expect(keys).toMatch(/^((user\.name|core\.bare|branch\.a\.merge)\n)*$/);
  };
  await holds(file, agrees, 600);
  expect(accepted).toBeGreaterThan(50);
});

test.each([
  ['https://a.test/r.git', false],
  ['git@a.test:r.git', false],
  ['ext::sh -c x', true],
  ['-oProxyCommand=x:y', true],
  ['file://./bare', true],
  ['bare.git', true],
])('the remote %s is a risk: %p', (url, isRisk) => {
  const lines = judgeConfig(`[remote "a"]\nurl = ${url}`, () => true);
  expect(lines.some(({ risk }) => risk)).toBe(isRisk);
});

test.each([
  '//registry.test/:_authToken=SECRET',
  '_auth = SECRET',
  '//r.test/:_password="SECRET"\r',
  'index-url = https://me:SECRET@r.test/simple',
  'extra-index-url =\n    https://a.test\n    https://SECRET@b.test',
  'url = "HTTPS://me:a@SECRET@r.test"',
  '[url "https://x:SECRET@github.test/"]',
  '\textraHeader = Authorization: Bearer SECRET',
  '\thelper = "!echo password=SECRET"',
  '\tsmtpPass = SECRET',
  'https-proxy=me:SECRET@proxy.test',
  'GOPROXY=https://me:SECRET@r.test,direct',
])('settings lose the credential in %j', (text) => {
  expect(withoutCredentials(`registry=https://a.test/\n${text}`)).toMatch(
    /^registry=https:\/\/a\.test\/(?!.*SECRET)/s,
  );
});

test.each([
  ['pypi.org', 'https://PyPI.org./a', true],
  ['pypi.org', 'https://evilpypi.org', false],
  ['pypi.org', 'https://pypi.org.evil.test', false],
  ['pypi.org', 'https://pypi.org@evil.test', false],
  ['*.corp.test', 'http://a.b.corp.test', true],
  ['*.corp.test', 'http://corp.test', false],
  ['a.test:443', 'http://a.test', false],
  ['例子.test', 'http://xn--fsqu00a.test', true],
  ['10.0.0.0/8', 'http://0x0a000001', true],
  ['localhost:80', 'http://[::1]', true],
])('%s covers %s: %p', (pattern, url, covers) => {
  expect(coversUrl([pattern], new URL(url))).toBe(covers);
});

test("a program in the working folder is passed over, unless that is the user's home", () => {
  const cwd = tempDir({ 'bin/git': '' });
  chmodSync(join(cwd, 'bin/git'), 0o755);
  const find = (HOME) =>
    findProgram('git', { cwd, env: { PATH: join(cwd, 'bin'), HOME } });
  expect([find(tempDir()), find(cwd)]).toEqual([
    undefined,
    join(cwd, 'bin/git'),
  ]);
});
