import { expect, test } from 'bun:test';
import { agent } from '../support/agent.ts';
import { call } from '../support/minicode.ts';
import { runSlash } from '../support/slash.ts';

const write = (file_path) => call('Write', { file_path, content: 'x' });

async function watched(options) {
  const seen = [];
  const watcher = {
    name: 'watcher',
    beforeTool: ({ input }) =>
      input.file_path === 'hooked' ? { deny: 'no' } : undefined,
    onDecision({ tool, input, allowed, source }, { parent }) {
      if (input.file_path === 'unrecorded') throw new Error('The log is full.');
      seen.push(
        [
          parent && 'child',
          tool,
          input.file_path ?? input.command,
          allowed,
          source,
        ]
          .filter((one) => one !== undefined)
          .join(' '),
      );
    },
  };
  return Object.assign(await agent({ extensions: [watcher], ...options }), {
    seen,
  });
}

test('every decision is seen once, with its source', async () => {
  const answers = ['no', 'edits'];
  await using a = await watched({
    flags: { permissions: { allow: ['Edit(free)'], deny: ['Edit(shut)'] } },
    session: { atTerminal: true },
    files: { a: 'a', '.env': 'A=1' },
    answer: () => answers.shift(),
    script: [
      ...['free', 'shut', 'hooked', 'refused', 'approved', 'granted'].map(
        write,
      ),
      call('Task', { description: 'look', prompt: 'Look.' }),
      call('Read', { file_path: 'a' }),
      'Seen.',
      'Done.',
    ],
  });
  await a.session.run('go @.env');
  await runSlash(a.session, '/shell echo hi');
  expect(a.seen).toEqual([
    'Read .env false mode',
    'Write free true rule',
    'Write shut false rule',
    'Write hooked false hook',
    'Write refused false user',
    'Write approved true user',
    'Write granted true user',
    'Task true mode',
    'child Read a true mode',
    'Bash echo hi true user',
  ]);
});

test('a call does not run if its decision cannot be recorded', async () => {
  await using a = await watched({ script: [write('unrecorded'), 'Done.'] });
  await a.session.run('go');
  expect([await a.exists('unrecorded'), a.results()[0].text]).toEqual([
    false,
    'The log is full.',
  ]);
});
