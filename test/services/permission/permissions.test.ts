import { describe, expect, test } from 'bun:test';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as fc from 'fast-check';
import { Permissions } from '../../../src/services/permission/permissions.ts';
import { tempDir } from '../../support/temp.ts';

const home = tempDir({
  '.ssh/id_rsa': 'k',
  'notes.txt': 'n',
  'data/config.json': '{}',
  'data/out/1.txt': 'o',
});
const cwd = tempDir({
  'a.txt': 'a',
  '.env': 's',
  '.env.example': 'e',
  'sub/b.txt': 'b',
  'sub/tls.key': 'k',
  'prod.env': 's',
  '.git/config': '',
});
symlinkSync(home, join(cwd, 'away'));
symlinkSync(join(home, 'absent'), join(cwd, 'dangling'));
symlinkSync('.env', join(cwd, 'innocent'));

const TOOLS = {
  read: 'Read',
  write: 'Write',
  run: 'Bash',
  reach: 'WebFetch',
  opaque: 'mcp__db__drop',
};

function accessOf(line) {
  const [, kind, rest] = /^(\w+) ?(.*)$/s.exec(line);
  if (kind === 'run') return { kind, command: rest, dialect: 'posix' };
  return kind === 'reach'
    ? { kind, url: rest }
    : { kind, path: resolve(cwd, rest) };
}

/** Judges a line such as `read a.txt`; nothing is ever run. */
function judge(
  line,
  { mode = 'ask', sandbox = true, project = cwd, ...rules } = {},
) {
  const places = {
    cwd: project,
    root: project,
    added: [],
    home,
    dataDir: join(home, 'data'),
    readable: [join(home, 'data/out')],
  };
  const permissions = new Permissions({
    mode,
    places,
    rules,
    sandbox: { exists: async () => sandbox },
  });
  const access = accessOf(line);
  return permissions.judge(TOOLS[access.kind], [access]);
}

async function outcome(line, options) {
  const { decision, sandboxed } = await judge(line, options);
  return sandboxed && decision === 'allow' ? 'sandbox' : decision;
}

const MODES = ['ask', 'auto', 'plan', 'full'];
const TABLE = [
  ['read a.txt', 'allow allow allow allow'],
  ['read .env.example', 'allow allow allow allow'],
  ['read away/data/out/1.txt', 'allow allow allow allow'],
  ['read .env', 'ask ask ask allow'],
  ['read prod.env', 'ask ask ask allow'],
  ['read .env-local', 'ask ask ask allow'],
  ['read .ENV_prod', 'ask ask ask allow'],
  ['read .dev.vars', 'ask ask ask allow'],
  ['read example.env', 'allow allow allow allow'],
  ['read db.sample.env', 'allow allow allow allow'],
  ['read .env-dist', 'allow allow allow allow'],
  ['read .environment', 'allow allow allow allow'],
  ['read innocent', 'ask ask ask allow'],
  ['read away/notes.txt', 'ask ask deny allow'],
  ['read away/data/config.json', 'deny deny deny deny'],
  ['write a.txt', 'ask allow deny allow'],
  ['write new/.env', 'ask allow deny allow'],
  ['write .env', 'ask ask deny allow'],
  ['write dangling', 'ask ask deny allow'],
  ['write ../beside', 'ask ask deny allow'],
  ['write .git/hooks/pre-commit', 'ask ask deny allow'],
  ['write .agents/skills/a/SKILL.md', 'ask ask deny allow'],
  ['write .MiniCode/config.json', 'ask ask deny allow'],
  ['run cd sub && git status', 'sandbox sandbox sandbox allow'],
  ['run cat a.txt', 'allow allow allow allow'],
  ['run npm test', 'ask sandbox deny allow'],
  ['run echo x > m', 'ask sandbox deny allow'],
  ['run cat away/notes.txt', 'ask sandbox deny allow'],
  ['run cat .env', 'ask ask ask allow'],
  ['run grep -rn -A 3 item.key sub', 'allow allow allow allow'],
  ['run rg -e Bun.env', 'allow allow allow allow'],
  ['run git grep item.key', 'sandbox sandbox sandbox allow'],
  ['run git log -S process.env', 'sandbox sandbox sandbox allow'],
  ['run git commit -m "Sort by item.key"', 'ask sandbox deny allow'],
  ['run git commit -m "Ignore .env"', 'ask sandbox deny allow'],
  ['run jq .key a.txt', 'ask sandbox deny allow'],
  ['run grep -A 3 x prod.env', 'ask ask ask allow'],
  ['run cd sub && grep x tls.key', 'ask ask ask allow'],
  ['run cd "$D" && grep x tls.key', 'ask ask deny allow'],
  ['run git grep x HEAD -- gone.key', 'ask ask ask allow'],
  ['run git grep -e x HEAD:gone.key', 'ask ask ask allow'],
  ['run git grep -f prod.env', 'ask ask ask allow'],
  ['run sudo grep x /closed/tls.key', 'ask ask deny allow'],
  ['run cat ~/data/config.json', 'deny deny deny deny'],
  ['run rm -rf sub', 'ask ask deny allow'],
  ['run make && git reset --hard', 'ask ask deny allow'],
  ['run rm -rf ~', 'deny deny deny deny'],
  ['reach https://example.test/a', 'ask ask deny allow'],
  ['opaque', 'ask ask deny allow'],
];

test.each(TABLE)('%s: %s', async (line, expected) => {
  const seen = await Promise.all(MODES.map((mode) => outcome(line, { mode })));
  expect(seen.join(' ')).toBe(expected);
});

test('auto is like ask where no sandbox can help', async () => {
  expect(await outcome('run npm test', { mode: 'auto', sandbox: false })).toBe(
    'ask',
  );
  expect(await outcome('run ls', { mode: 'auto', sandbox: false })).toBe(
    'allow',
  );
  expect(await outcome('run npm test', { mode: 'auto', project: home })).toBe(
    'ask',
  );
  expect(
    await outcome('run grep -r key .', { mode: 'auto', project: home }),
  ).toBe('ask');
});

describe('rules', () => {
  test.each([
    ['Bash(git status)', 'run git status', 'allow'],
    ['Bash(npm test)', 'run npm test -- x', 'ask'],
    ['Bash(npm test:*)', 'run npm test', 'allow'],
    ['bash(npm test *)', 'run npm test 2>&1 | tail -5', 'allow'],
    ['Bash(npm test *)', 'run npm tests', 'ask'],
    ['Bash(npm test *)', 'run npm test; touch m', 'ask'],
    ['Bash(npm test *)', 'run npm test; cat away/notes.txt', 'ask'],
    ['Bash(echo *)', 'run echo x > m', 'ask'],
    ['Bash(echo *)', 'run echo $(touch m)', 'ask'],
    ['Bash(find *)', 'run find . -fprint m', 'ask'],
    ['Bash(git *)', 'run git reset --hard', 'ask'],
    ['Bash(git reset --hard *)', 'run git reset --hard', 'allow'],
    ['Bash(git push *)', 'run git push --force', 'ask'],
    ['Bash(rm *)', 'run rm -rf sub', 'allow'],
    ['Bash(rm -rf sub/\\*)', 'run rm -rf sub/ a.txt', 'ask'],
    ['Bash', 'run echo x > m', 'allow'],
    ['Bash', 'run rm -rf sub', 'ask'],
    ['Bash(cat *)', 'run cat .env', 'ask'],
    ['Bash(cat .env)', 'run cat .env', 'allow'],
    ['Read', 'read away/notes.txt', 'allow'],
    ['Read(**)', 'read .env', 'ask'],
    ['Read(.env)', 'read .env', 'allow'],
    ['Read(~/**)', 'read away/.ssh/id_rsa', 'ask'],
    ['Read(~/.ssh/**)', 'read away/.ssh/id_rsa', 'allow'],
    ['Edit(sub/**)', 'write sub/x/y', 'allow'],
    ['Edit(/sub)', 'write a.txt', 'ask'],
    ['Edit(./away/**)', 'write away/notes.txt', 'ask'],
    ['Edit', 'write .git/config', 'ask'],
    ['Edit(.git/**)', 'write .git/config', 'allow'],
    ['WebFetch(domain:example.test)', 'reach https://example.test/a', 'allow'],
    [
      'WebFetch(domain:example.test)',
      'reach https://example.test.other.test',
      'ask',
    ],
    ['mcp__db', 'opaque', 'allow'],
    ['mcp__d', 'opaque', 'ask'],
  ])('allow %s; %s: %s', async (rule, line, expected) => {
    expect(await outcome(line, { allow: [rule] })).toBe(expected);
  });

  test.each([
    ['Bash(touch *)', 'run echo a && touch m', 'deny'],
    ['Bash(touch:*)', 'run env A=1 /usr/bin/touch m', 'deny'],
    ['Bash(touch *)', 'run x=touch; $x m', 'ask'],
    ['Read(b.txt)', 'read sub/B.TXT', 'deny'],
    ['Read(b.txt)', 'run cat sub/*', 'deny'],
    ['Read(b.txt)', 'write sub/b.txt', 'deny'],
    ['Read(./away)', `read ${home}/notes.txt`, 'deny'],
    [`Read(${home}/*.txt)`, 'read away/notes.txt', 'deny'],
    ['Write(sub/)', 'run echo x > sub/new', 'deny'],
    ['Edit(a.txt)', 'run mv a.txt z', 'ask'],
    ['Edit(a.txt)', 'run cat a.txt', 'allow'],
  ])('deny %s, in full; %s: %s', async (rule, line, expected) => {
    expect(await outcome(line, { mode: 'full', deny: [rule] })).toBe(expected);
  });

  test('the rule that a refusal names does permit the call', async () => {
    const lines = [
      ...TABLE.map(([line]) => line),
      'run rm -f sub/*',
      'run A=1 make; cp .env x',
      'write sub/[id].ts',
    ];
    for (const line of lines) {
      const { decision, rules } = await judge(line);
      if (decision !== 'ask') continue;
      expect([line, (await judge(line, { allow: rules })).decision]).toEqual([
        line,
        'allow',
      ]);
    }
  });

  test('deny beats ask beats allow, in every mode', async () => {
    const line = fc.constantFrom(...TABLE.map(([one]) => one));
    await fc.assert(
      fc.asyncProperty(line, fc.constantFrom(...MODES), async (line, mode) => {
        const all = ['Read', 'Edit', 'Bash', 'WebFetch', 'mcp__db'];
        expect(
          await outcome(line, { mode, allow: all, ask: all, deny: all }),
        ).toBe('deny');
        expect(['ask', 'deny']).toContain(
          await outcome(line, { mode, allow: all, ask: all }),
        );
      }),
      { seed: 3 },
    );
  });
});
