import { expect, test } from 'bun:test';
import { fillPlaceholders } from '../../../src/features/skills/placeholders.ts';
import { parseSkill } from '../../../src/features/skills/skill.ts';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';
import { writeFiles } from '../../support/temp.ts';

const fenced = (code) => `\n\`\`\`\n${code}\n\`\`\``;

test.each([
  ['skill', 'Move $0 to $1', 'Move a to b'],
  ['command', 'Move $0 to $1', 'Move a to b'],
  ['command', 'Move $1 to $2', 'Move a to b'],
  ['command', `Run${fenced('mv $0 $1')}`, `Run${fenced('mv a b')}`],
  ['command', '$1 costs $0.50, or \\$2', 'a costs $0.50, or $2'],
  ['command', "$1: `awk '{print $0}'`", "a: `awk '{print $0}'`"],
  ['command', `$1${fenced('echo $0')}`, `a${fenced('echo $0')}`],
  ['skill', `X${fenced('$0 $1')}`, `X${fenced('$0 $1')}\n\nArguments: a b`],
  ['skill', '---\narguments: [from, to]\n---\n$to $from $other', 'b a $other'],
])('in a %s, %j', (kind, text, filled) => {
  const skill = parseSkill({ source: { kind } }, 'file', text);
  expect(fillPlaceholders(skill, 'a b', {})).toBe(filled);
});

test('a skill needs no description, and its disallowed tools hold for the turn', async () => {
  const write = (file_path) => call('Write', { file_path, content: '' });
  await using run = await agent({
    flags: { permissions: { mode: 'auto' } },
    script: [
      call('Skill', { skill: 'look' }),
      write('a'),
      '1',
      write('b'),
      '2',
    ],
  });
  writeFiles(run.data, {
    'skills/look/SKILL.md': '---\ndisallowed-tools: Write\n---\n# Look around',
  });
  await run.session.run('go');
  await run.session.run('again');
  expect(run.server.requests[0].system).toContain('- look: Look around');
  expect(run.results()[1].text).toContain('/look disallows Write');
  expect([await run.exists('a'), await run.exists('b')]).toEqual([false, true]);
});
