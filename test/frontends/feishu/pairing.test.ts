import { afterEach, expect, setSystemTime, test } from 'bun:test';
import { Pairing } from '../../../src/frontends/server/feishu/pairing.ts';

afterEach(() => setSystemTime());

test('a code works once, and not after it expires', () => {
  const pairing = new Pairing();
  const { code } = pairing.issue();
  expect([pairing.redeem('ann', code), pairing.redeem('bob', code)]).toEqual([
    true,
    false,
  ]);
  const late = pairing.issue();
  setSystemTime(late.expiresAt);
  expect(pairing.redeem('bob', late.code)).toBe(false);
});

test('guesses are limited for each user, and in all', () => {
  const pairing = new Pairing();
  const first = pairing.issue();
  for (let n = 0; n < 60; n++) pairing.redeem('bob', 'xxxxxxxx');
  expect(pairing.redeem('bob', first.code)).toBe(false);
  expect(pairing.redeem('ann', first.code)).toBe(true);
  const second = pairing.issue();
  for (let n = 0; n < 50; n++) pairing.redeem(`user${n}`, 'xxxxxxxx');
  expect(pairing.redeem('ann', second.code)).toBe(false);
});
