import { expect, test } from 'bun:test';
import { machine } from '../support/minicode.ts';

async function indexed(script) {
  const box = machine({
    files: {
      'pump.md': 'The torque for the casing bolts is 47 Nm.',
      'trip.md': 'The capital of the company is held in shares.',
    },
    config: { smallModel: true },
    script,
  });
  await box.run(['kb', 'add', '.']);
  return box;
}

test('a small model is shown the passages that bear on a question, and no tool', async () => {
  using box = await indexed(() => 'An answer.');
  await box.prompt('What torque does a casing bolt need?');
  await box.prompt('What is the capital of France?');
  await box.prompt('What torque does a casing bolt need?', [
    '--deny',
    'Read(pump.md)',
  ]);
  const [known, unknown, denied] = box.server.requests;
  expect(known.tools).toEqual([]);
  expect(known.raw).toContain('47 Nm');
  expect(unknown.raw).not.toContain('shares');
  expect(denied.raw).not.toContain('47 Nm');
});

test('it can look up more with a line', async () => {
  using box = await indexed(['LOOKUP: torque', 'Done.']);
  await box.prompt('Check the manuals.');
  expect(box.server.requests[0].system).toContain('LOOKUP:');
  expect(box.server.requests[1].raw).toContain('47 Nm');
});
