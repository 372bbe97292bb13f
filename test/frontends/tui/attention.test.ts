import { expect, spyOn, test } from 'bun:test';
import { Attention } from '../../../src/frontends/tui/attention.ts';

function afterTurn({ ms, stopReason = 'end_turn', settings = {}, env = {} }) {
  const display = {
    title: '',
    sent: '',
    send: (codes) => (display.sent += codes),
  };
  const config = { env, get: (pick) => pick(settings) };
  const session = { cwd: '/a\x1b]b', busy: false, requests: { pending: [] } };
  const attention = new Attention(display, { t: (text) => text }, config);
  using clock = spyOn(performance, 'now').mockReturnValue(0);
  attention.apply({ type: 'turn_start' }, session);
  clock.mockReturnValue(ms);
  attention.apply({ type: 'turn_end', result: { stopReason } }, session);
  return display;
}

test('only a long turn that ends by itself calls the user', () => {
  expect(afterTurn({ ms: 60_000 })).toMatchObject({
    title: 'Finished · minicode: a<U+001B>]b',
    sent: '\x07\x1b]9;minicode: a<U+001B>]b · Finished\x1b\\',
  });
  expect(afterTurn({ ms: 60_000, stopReason: 'error' }).sent).toContain(
    'Stopped early',
  );
  expect(afterTurn({ ms: 2000 }).sent).toBe('');
  expect(afterTurn({ ms: 60_000, stopReason: 'interrupted' }).sent).toBe('');
});

test('"notify": false leaves the terminal alone', () => {
  const settings = { notify: false };
  expect(afterTurn({ ms: 60_000, settings })).toMatchObject({
    title: '',
    sent: '',
  });
});
