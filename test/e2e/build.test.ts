import { expect, test } from 'bun:test';
import {
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { writeArchive } from '../../scripts/build/archive.ts';
import { checkProgram } from '../../scripts/build/check.ts';
import { bakeConfig } from '../../scripts/build/config.ts';
import { hostTarget } from '../../scripts/build/targets.ts';
import { ROOT } from '../../scripts/root.ts';
import { writeManifest } from '../../src/services/bundle/manifest.ts';
import { call, executable, greenFolder, machine } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

const shipped = (name) => readFileSync(join(greenFolder(), name), 'utf8');

test('the notices and the SBOM name what is bundled, and no build tool', () => {
  const { components } = JSON.parse(shipped('sbom.cdx.json'));
  const names = components.map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(['bun', 'ripgrep', 'zod', 'micromatch']),
  );
  expect(names).not.toContain('typescript');
  const notices = shipped('THIRD-PARTY-NOTICES.txt');
  for (const { name, version } of components)
    expect(notices).toContain(`${name} ${version}`);
  expect(notices).toContain('GNU LIBRARY GENERAL PUBLIC LICENSE');
});

test('the executable holds no path of the checkout', () => {
  expect(readFileSync(executable()).includes(ROOT)).toBe(false);
});

test('a program for another target is refused', async () => {
  await checkProgram(executable(), hostTarget().name);
  const other = hostTarget().name === 'darwin-x64' ? 'linux-x64' : 'darwin-x64';
  await expect(checkProgram(executable(), other)).rejects.toThrow(
    `not for ${other}`,
  );
});

test('the executable alone has Grep, and leaves no temp file', async () => {
  const alone = join(tempDir(), basename(executable()));
  cpSync(executable(), alone);
  const temp = tempDir();
  using user = machine({
    files: { 'a.txt': 'needle\n' },
    script: [call('Grep', { pattern: 'needle' }), 'done'],
    env: { TMPDIR: temp, TEMP: temp },
  });
  await user.prompt('go', [], { executable: alone });
  expect(user.server.requests[1].body.messages.at(-1).content).toBe(
    'a.txt:1:needle',
  );
  expect(readdirSync(temp)).toEqual([]);
});

test('a baked config is validated, and its caFile travels', async () => {
  const dir = tempDir({
    'good.json': '{ "caFile": "team.pem" }',
    'team.pem': 'PEM',
    'bad.json': '{ "modle": "x" }',
  });
  const files = await bakeConfig(join(dir, 'good.json'));
  expect(String(files[JSON.parse(files['config.json']).caFile])).toBe('PEM');
  await expect(bakeConfig(join(dir, 'bad.json'))).rejects.toThrow(
    'unknown key "modle"',
  );
});

for (const [format, unpack] of [
  ['tar.gz', ['tar', 'xzf']],
  ['zip', ['unzip', '-q']],
]) {
  test.skipIf(process.platform === 'win32' || !Bun.which(unpack[0]))(
    `a ${format} is repeatable, has run bits and no data (needs ${unpack[0]})`,
    async () => {
      const folder = join(
        tempDir({ 'm/minicode': 'x', 'm/README.txt': 'y', 'm/data/key': 'z' }),
        'm',
      );
      await writeManifest(folder, { version: '1.0.0', targets: ['linux-x64'] });
      const first = readFileSync(await writeArchive(folder, format));
      utimesSync(join(folder, 'minicode'), 1e9, 1e9);
      const archive = await writeArchive(folder, format);
      expect(readFileSync(archive)).toEqual(first);

      const cwd = tempDir();
      Bun.spawnSync([...unpack, archive], { cwd });
      expect(readdirSync(join(cwd, 'm')).sort()).toEqual([
        'README.txt',
        'manifest.json',
        'minicode',
      ]);
      expect(statSync(join(cwd, 'm/minicode')).mode & 0o100).toBe(0o100);
      expect(statSync(join(cwd, 'm/README.txt')).mode & 0o100).toBe(0);
    },
  );
}

test("the terminal's native helper is never looked for by package name", async () => {
  // Compiled, that would find the project's own node_modules.
  const { getNativeModuleCandidates } = await import(
    '@earendil-works/pi-tui/dist/native-module-path.js'
  );
  const resolvePackage = () => '/project/node_modules/tui/index.js';
  expect(
    getNativeModuleCandidates('x.node', { resolvePackage }).join(),
  ).not.toContain('project');
});
