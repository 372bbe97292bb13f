import { expect, test } from 'bun:test';
import { symlinkSync } from 'node:fs';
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
    'repo/CLAUDE.md': 'RULE shadowed',
    'repo/.minicode/agent.md': 'RULE own',
    'repo/a/Claude.md': 'RULE near',
    'repo/b/AGENTS.md': 'RULE beside',
  });
  expect(
    await rulesSeen(join(outer, 'repo/a'), {
      data: { 'AGENT.md': 'RULE user' },
    }),
  ).toEqual(['RULE user', 'RULE root', 'RULE own', 'RULE near']);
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
