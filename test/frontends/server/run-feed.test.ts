import { expect, test } from 'bun:test';
import { RunFeed } from '../../../src/frontends/server/workflows/feed.ts';

test('a new round forgets the last one, and a stopped step says so', () => {
  const feed = new RunFeed();
  for (const [address, path, status] of [
    ['steps[0]', 'loop', 'running'],
    ['steps[0].steps[0]', 'loop[0]/a', 'succeeded'],
    ['steps[0].steps[1]', 'loop[0]/b', 'succeeded'],
    ['steps[0].steps[0]', 'loop[1]/a', 'running'],
  ])
    feed.publish({ type: 'step', address, path, status });
  feed.publish({ type: 'end', status: 'interrupted' });
  expect(feed.events).toMatchObject([
    { path: 'loop', status: 'interrupted' },
    { path: 'loop[1]/a', status: 'interrupted' },
    { type: 'end' },
  ]);
});
