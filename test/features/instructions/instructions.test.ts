import { expect, test } from 'bun:test';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { agent } from '../../support/agent.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

async function rulesSeen(cwd, { env, data = {} } = {}) {
  await using a = await agent({ env, script: ['ok'], session: { cwd } });
  writeFiles(a.data, data);
  const { error } = await a.session.run('go');
  return error ?? a.server.requests[0].system.match(/RULE.*/g) ?? [];
}

test('files count from the repository root down, in any letter case', async () => {
  const outer = tempDir({
    'AGENTS.md': 'RULE above',
    'repo/.git/HEAD': '',
    'repo/agents.MD': 'RULE root',
    'CLAUDE.md': 'RULE above, for Claude Code',
    'repo/CLAUDE.md': 'RULE beside it',
    'repo/CLAUDE.local.md': 'RULE local',
    'repo/.claude/CLAUDE.md': 'RULE hidden',
    'repo/.claude/rules/deep/a.md': 'RULE rule',
    'repo/.cursorrules': 'RULE cursor',
    'repo/.minicode/agent.md': 'RULE own',
    'repo/a/Claude.md': 'RULE near',
    'repo/b/AGENTS.md': 'RULE beside',
  });
  expect(
    await rulesSeen(join(outer, 'repo/a'), {
      data: { 'AGENT.md': 'RULE user' },
    }),
  ).toEqual([
    'RULE user',
    'RULE above, for Claude Code',
    'RULE root',
    'RULE beside it',
    'RULE hidden',
    'RULE rule',
    'RULE own',
    'RULE local',
    'RULE near',
  ]);
});

test('a file saved on Windows reads the same', async () => {
  const cwd = tempDir({
    'AGENTS.md': Buffer.from('\uFEFFRULE 中文\r\nRULE two\r\n', 'utf16le'),
  });
  expect(await rulesSeen(cwd)).toEqual(['RULE 中文', 'RULE two']);
});

test('the variable names another file, or none', async () => {
  const cwd = tempDir({ 'AGENTS.md': 'RULE usual', 'other.md': 'RULE other' });
  const given = (value) =>
    rulesSeen(cwd, { env: { MINICODE_AGENT_INSTRUCTIONS: value } });
  expect(await given('other.md')).toEqual(['RULE other']);
  expect(await given('Off')).toEqual([]);
  expect(await given('absent.md')).toContain('absent.md');
});

test('a link out of the project is not followed', async () => {
  const cwd = tempDir();
  symlinkSync(
    join(tempDir({ secret: 'RULE secret' }), 'secret'),
    join(cwd, 'AGENTS.md'),
  );
  expect(await rulesSeen(cwd)).toEqual([]);
});

test('a file past the limit is refused by name', async () => {
  const cwd = tempDir({ 'AGENTS.md': 'x'.repeat(256 * 1024 + 1) });
  expect(await rulesSeen(cwd)).toMatch(/AGENTS\.md.*256 KiB/);
});

/** Runs one turn. `told` has the rules that each request holds outside its system prompt. */
async function work(files, script, { prompt = 'go', ...options } = {}) {
  const cwd = tempDir({ '.git/HEAD': '', ...files });
  await using a = await agent({
    script: [...script, 'ok'],
    session: { cwd },
    ...options,
  });
  expect((await a.session.run(prompt)).error).toBeFalsy();
  const { requests } = a.server;
  return {
    system: requests[0].system,
    rules: requests[0].system.match(/RULE [\w ]*\w/g) ?? [],
    told: requests.map(
      ({ messages }) => JSON.stringify(messages).match(/RULE \w+/g) ?? [],
    ),
    warnings: a.events
      .filter(({ type }) => type === 'notice')
      .map(({ text }) => text.replaceAll(`${cwd}/`, '')),
  };
}

const read = (...paths) => ({
  calls: paths.map((file_path) => ({ name: 'Read', input: { file_path } })),
});

test('a folder that anybody can write to gives no instructions', async () => {
  const outer = tempDir({ 'CLAUDE.md': 'RULE planted', 'repo/.git/HEAD': '' });
  chmodSync(outer, 0o777);
  expect(await rulesSeen(join(outer, 'repo'))).toEqual([]);
});

test("Claude Code's personal files come first, with their imports", async () => {
  const HOME = tempDir({
    '.claude/CLAUDE.md': 'RULE home @more.md @~/notes.md @.credentials.json',
    '.claude/more.md': 'RULE more',
    '.claude/.credentials.json': 'RULE login',
    '.claude/rules/a.md': 'RULE personal rule',
    'notes.md': 'RULE notes',
  });
  const { rules, warnings } = await work({ 'CLAUDE.md': 'RULE project' }, [], {
    env: { HOME },
  });
  expect(rules).toEqual([
    'RULE home',
    'RULE more',
    'RULE notes',
    'RULE personal rule',
    'RULE project',
  ]);
  expect(warnings.join()).toContain('.credentials.json: it is a protected');
});

test('imports nest, come once each, and are not found in code', async () => {
  const { rules, warnings } = await work(
    {
      'AGENTS.md': 'RULE agents',
      'CLAUDE.md':
        '@AGENTS.md\nSee @docs/style.md, @types/node, me@a.md and @gone.md.\n`@a.md`\n```\n@a.md\n```',
      'docs/style.md': 'RULE style\n@../CLAUDE.md @my\\ notes.md',
      'docs/my notes.md': 'RULE nested',
      'a.md': 'RULE quoted',
    },
    [],
  );
  expect(rules).toEqual(['RULE agents', 'RULE style', 'RULE nested']);
  expect(warnings).toEqual([
    'Skipped gone.md: there is no such file (imported by CLAUDE.md).',
  ]);
});

test("an import obeys Read's rules", async () => {
  const outside = join(tempDir({ 'a.md': 'RULE outside' }), 'a.md');
  const files = {
    'CLAUDE.md': `@.env @payroll.csv @${outside} @built.js`,
    '.env': '# RULE env\nAPI_TOKEN=9f8e7d6c5b4a39281706',
    'payroll.csv': 'RULE payroll',
    'built.js': 'RULE built = "9f8e7d6c5b4a39281706"',
  };
  const deny = ['Read(./payroll.csv)'];
  const first = await work(files, [], { flags: { permissions: { deny } } });
  expect(first.rules).toEqual(['RULE built']);
  expect(first.system).not.toContain('9f8e7d6c5b4a39281706');
  expect(first.warnings).toHaveLength(3);
  const permissions = { deny, allow: [`Read(/${outside})`] };
  const second = await work(files, [], { flags: { permissions } });
  expect(second.rules).toEqual(['RULE outside', 'RULE built']);
});

test('a link to a secret of the project is not followed', async () => {
  const cwd = tempDir({ '.env': 'RULE secret' });
  symlinkSync('.env', join(cwd, 'CLAUDE.md'));
  expect(await rulesSeen(cwd)).toEqual([]);
});

const MONOREPO = {
  'web/AGENTS.md': 'RULE web',
  'web/src/a.ts': '',
  'web/src/b.ts': '',
  'api/CLAUDE.md': 'RULE api',
  'api/a.sql': '',
  'node_modules/x/CLAUDE.md': 'RULE foreign',
  'node_modules/x/a.js': '',
  '.claude/rules/sql.md': '---\npaths:\n  - **/*.{sql,ddl}\n---\nRULE sql',
};

test("a subfolder's and a rule's instructions come once, when work goes there", async () => {
  const { rules, told } = await work(MONOREPO, [
    read('web/src/a.ts', 'web/src/b.ts'),
    read('web/src/a.ts', 'node_modules/x/a.js'),
    { calls: [{ name: 'Bash', input: { command: 'cat api/a.sql' } }] },
  ]);
  expect(rules).toEqual([]);
  expect(told).toEqual([
    [],
    ['RULE web'],
    ['RULE web'],
    ['RULE web', 'RULE sql', 'RULE api'],
  ]);
});

test('an attached file brings its instructions', async () => {
  const { told } = await work(MONOREPO, [], { prompt: 'explain @api/a.sql' });
  expect(told).toEqual([['RULE sql', 'RULE api']]);
});

test("Cursor's and Copilot's files count where there are no others", async () => {
  const rule = (head, name) => `---\n${head}\n---\nRULE ${name}`;
  const { system, rules, told } = await work(
    {
      '.cursorrules': 'RULE old',
      '.cursor/rules/a.mdc': rule('globs:\nalwaysApply: true', 'always'),
      '.cursor/rules/b.mdc': rule('globs: *.py,*.ts\nalwaysApply: false', 'ts'),
      '.cursor/rules/c.mdc': rule('description: Migrations', 'needed'),
      '.cursor/rules/d.mdc': rule('alwaysApply: false', 'manual'),
      '.github/copilot-instructions.md': 'RULE copilot',
      '.github/instructions/a.instructions.md': rule('applyTo: src/**', 'src'),
      '.github/instructions/b.instructions.md': rule('applyTo: lib/**', 'lib'),
      'src/a.ts': '',
    },
    [read('src/a.ts')],
  );
  expect(rules).toEqual(['RULE old', 'RULE copilot', 'RULE always']);
  expect(system).toContain('c.mdc: read them for: Migrations');
  expect(told.at(-1)).toEqual(['RULE ts', 'RULE src']);
});

test('an import that would fill the window is only named', async () => {
  const { system, rules, warnings } = await work(
    {
      'CLAUDE.md': '@long.md @short.md',
      'long.md': `RULE long\n${'word '.repeat(8000)}`,
      'short.md': 'RULE short',
    },
    [],
    { flags: { contextWindow: 16_000 } },
  );
  expect(rules).toEqual(['RULE short']);
  expect(system).toContain('long.md: too long to show');
  expect(warnings.join()).toContain('long.md does not fit');
});
