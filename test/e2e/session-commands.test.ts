import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';

const NO_MODEL = {
  env: { MINICODE_BASE_URL: undefined, MINICODE_MODEL: undefined },
};
const sessions = (box, ...args) => box.run(['sessions', ...args], NO_MODEL);
const listed = async (box, ...args) =>
  JSON.parse((await sessions(box, ...args, '--json')).stdout);
const say = async (box, text, ...args) => (await box.prompt(text, args)).json;

test('/new archives and passes the name on; /restore, /rename and /fork', async () => {
  using box = machine({ script: () => 'ok' });
  const { session_id: first } = await say(box, 'first', '--session', 'work');
  const fresh = await say(box, '/new', '--session', 'work');
  expect(fresh.ok).toBe(true);
  expect(fresh.session_id).not.toBe(first);
  expect(await listed(box, '--archived')).toMatchObject([{ id: first }]);
  const second = await say(box, 'second', '--session', 'work');
  expect(second.session_id).not.toBe(first);
  expect((await say(box, '/list-archive')).result).toContain(first);
  expect((await say(box, `/restore ${first}`)).session_id).toBe(first);
  await say(box, '/rename 新 title', '--resume', first);
  expect((await say(box, '/resume')).result).toContain('新 title');
  const fork = await say(box, '/fork', '--resume', first);
  expect(fork.session_id).not.toBe(first);
  expect((await sessions(box, 'show', fork.session_id)).stdout).toContain(
    '## User\n\nfirst',
  );
  expect((await say(box, '/session other')).result).toContain('"other"');
  expect((await say(box, '/resume nothing-like-it')).ok).toBe(false);
});

test.skipIf(process.platform === 'win32')(
  '/show reads long output back whole',
  async () => {
    using box = machine({
      script: [call('Bash', { command: 'seq 1 30000' }), 'done'],
    });
    await say(box, 'count');
    expect(box.server.requests[1].raw).not.toContain('\\n15000\\n');
    for (const line of ['/show', '/show 1']) {
      expect((await say(box, line, '-c')).result).toContain('\n15000\n');
    }
    expect((await say(box, '/show 7', '-c')).error).toContain('from 1 to 1');
  },
);

test('sessions lists, exports and prunes with no model', async () => {
  using box = machine({ script: ['**bold**'] });
  expect(await sessions(box)).toMatchObject({
    code: 0,
    stdout: 'No sessions.\n',
  });
  const { session_id: id } = await say(box, 'hello');
  expect((await sessions(box, 'export', id, '-o', 'out/a.HTML')).code).toBe(0);
  expect(
    (await sessions(box, 'export', id, '--format', 'md', '-o', 'out/a.HTML'))
      .code,
  ).toBe(2);
  expect(await box.read('out/a.HTML')).toContain('<strong>bold</strong>');
  expect((await sessions(box, 'prune')).code).toBe(2);
  expect((await sessions(box, 'prune', '--older-than', '30')).code).toBe(2);
  expect(await listed(box, 'prune', '--older-than', '30d')).toEqual([]);
  expect(
    await listed(box, 'prune', '--older-than', '0d', '--dry-run'),
  ).toMatchObject([{ id }]);
  expect(await listed(box, 'prune', '--older-than', '0d')).toMatchObject([
    { id },
  ]);
  expect(await listed(box, '--all')).toEqual([]);
});
