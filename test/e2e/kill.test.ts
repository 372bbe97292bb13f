import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { greenFolder, machine } from '../support/minicode.ts';

const LANES = 4;
const KILLS = 200;
const KILLS_PER_SESSION = 10;

/** Each run resumes the last one's session, and is killed in its turn. */
async function killRepeatedly(moments) {
  let onRequest = () => {};
  using box = machine({
    files: { a: 'text' },
    script(_request, index) {
      onRequest();
      const read = { name: 'Read', input: { file_path: 'a' } };
      const think = { name: 'Think', input: { thought: `${index}` } };
      return { text: `step ${index}`, calls: [read, think] };
    },
  });
  const { requests } = box.server;
  const finished = [];
  for (const [n, ms] of moments.entries()) {
    const asked = new Promise((resolve) => {
      onRequest = resolve;
    });
    const args = ['-c', '--output-format', 'stream-json', '-p', `run ${n}`];
    const child = box.spawn(args);
    const output = child.stdout.text();
    // Every fifth is killed as it starts, loads or repairs.
    if (n % 5 !== 4) await Promise.race([asked, child.exited]);
    await Bun.sleep(n % 5 === 4 ? ms * 3 : ms);
    child.kill('SIGKILL');
    await child.exited;
    for (const line of (await output).split('\n').slice(0, -1)) {
      const { type, message } = JSON.parse(line);
      if (type === 'message') finished.push(message);
    }
  }
  await box.prompt('last', ['-c', '--max-turns', '1']);
  expect(requests.filter(({ refused }) => refused)).toEqual([]);
  const { messages, raw } = requests.at(-1);
  expect(raw).toContain('last');
  expect(finished.length).toBeGreaterThan(0);
  for (const { role, callId, parts } of finished) {
    const { text } = parts.findLast(({ type }) => type === 'text');
    const isIt = (sent) =>
      sent.role === role && sent.callId === callId && sent.text.includes(text);
    expect(messages.some(isIt)).toBe(true);
  }
}

test(`${KILLS} kills lose no finished message`, async () => {
  greenFolder();
  const moments = await fc.sample(fc.noBias(fc.nat(30)), {
    seed: 4,
    numRuns: KILLS,
  });
  expect(moments).toHaveLength(KILLS);
  const lane = async () => {
    while (moments.length > 0) {
      await killRepeatedly(moments.splice(0, KILLS_PER_SESSION));
    }
  };
  await Promise.all(Array.from({ length: LANES }, lane));
}, 180_000);
