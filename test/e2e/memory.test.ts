import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';

test('an ephemeral run recalls what the command added, and stores nothing', async () => {
  using box = machine({
    script: [call('Memory', { action: 'add', text: 'More' }), { text: 'ok' }],
  });
  const memory = async (...args) =>
    JSON.parse((await box.run(['memory', ...args, '--json'])).stdout);
  const { id } = await memory('add', 'Staging listens on 5433');
  await box.prompt('Where is staging?', ['--ephemeral']);
  expect(JSON.stringify(box.server.requests[0])).toContain('listens on 5433');
  expect(await memory('list')).toMatchObject([{ id }]);
  await memory('forget', id);
  expect(await memory('search', 'staging')).toEqual([]);
});
