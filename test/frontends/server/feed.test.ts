import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { Feed } from '../../../src/frontends/server/feed.ts';
import { eventsOf } from '../../support/serve.ts';

const read = (response) => Array.fromAsync(eventsOf(response));

test('a client gets exactly the events after its cursor', async () => {
  const texts = fc.array(fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.asyncProperty(texts, texts, texts, async (seen, missed, later) => {
      const feed = new Feed();
      for (const text of seen) feed.push({ text });
      const { cursor } = feed;
      for (const text of missed) feed.push({ text });
      const response = feed.respond(cursor);
      for (const text of later) feed.push({ text });
      feed.close();
      expect(await read(response)).toEqual(
        [...missed, ...later].map((text, n) => ({
          text,
          cursor: cursor + n + 1,
        })),
      );
    }),
    { seed: 1 },
  );
});

test('a cursor that is too old, or from the future, gets a reset', async () => {
  const feed = new Feed();
  const first = feed.cursor;
  for (let n = 0; n < 100; n++) feed.push({ text: 'x'.repeat(10_000) });
  const responses = [first, feed.cursor + 1].map((at) => feed.respond(at));
  feed.close();
  for (const response of responses)
    expect(await read(response)).toEqual([
      { type: 'reset', cursor: feed.cursor },
    ]);
});

test('a client that does not read is cut off', () => {
  const feed = new Feed();
  feed.respond();
  feed.push({ text: 'x'.repeat(2 ** 20) });
  expect(feed.watched).toBe(true);
  for (let n = 0; n < 5; n++) feed.push({ text: 'x'.repeat(2 ** 20) });
  expect(feed.watched).toBe(false);
});
