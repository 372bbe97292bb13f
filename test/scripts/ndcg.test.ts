import { expect, test } from 'bun:test';
import { ndcg } from '../../scripts/retrieval/ndcg.ts';

test('nDCG discounts by place, and counts a document once', () => {
  expect(ndcg([1, 2], new Set([2, 1]))).toBe(1);
  expect(ndcg([9, 8, 1], new Set([1]))).toBe(0.5);
  expect(ndcg([1, 1], new Set([1, 2]))).toBeCloseTo(0.6131, 4);
  expect(ndcg([], new Set([1]))).toBe(0);
});
