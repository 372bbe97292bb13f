import { expect, test } from 'bun:test';
import {
  enrichChunk,
  expandQuery,
  imaginePassage,
  rerank,
} from '../../../src/sdk/index.ts';

test('each stage works alone', async () => {
  expect(
    await expandQuery('q', async () => 'Here:\n1. a\n- 3.5 V\nq\n\na'),
  ).toEqual(['a', '3.5 V']);
  expect(
    await enrichChunk({ text: 't', context: 'H' }, async () => 'notes'),
  ).toEqual({ text: 't', context: 'H\nnotes' });
  await expect(imaginePassage('q', async () => ' ')).rejects.toThrow('empty');
  using server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch: () =>
      Response.json({
        results: [
          { index: 0, relevance_score: 1 },
          { index: 1, relevance_score: 2 },
        ],
      }),
  });
  const ranked = await rerank('q', [{ text: 'a' }, { text: 'b', id: 7 }], {
    baseUrl: server.url.href,
    model: 'm',
  });
  expect(ranked).toEqual([
    { text: 'b', id: 7, score: 2 },
    { text: 'a', score: 1 },
  ]);
});
