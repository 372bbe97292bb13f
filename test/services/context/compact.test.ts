import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { compact } from '../../../src/services/context/compact.ts';
import { deriveContext } from '../../../src/services/context/derive.ts';
import { estimateText } from '../../../src/services/context/tokens.ts';
import { prose } from '../../support/small-window.ts';

const text = (value) => [{ type: 'text', text: value }];
const reply = (parts) => ({
  role: 'assistant',
  stop: 'end',
  origin: {},
  parts,
});

function messagesFor([kind, size], n) {
  if (kind === 'prompt')
    return [
      reply(text(prose(size))),
      { role: 'user', parts: text(`request ${n}.`) },
    ];
  const ids = [`a${n}`, `b${n}`];
  return [
    reply(ids.map((id) => ({ type: 'call', id, name: 'T', input: {} }))),
    ...ids.map((callId) => ({
      role: 'tool',
      callId,
      name: 'T',
      isError: kind === 'error',
      parts: text(prose(size)),
      changed: kind === 'edit' ? [`file${n}.`] : undefined,
    })),
  ];
}

test('Chinese is about a token a character', () => {
  expect(estimateText('这是中文'.repeat(250))).toBeWithin(900, 1100);
  expect(estimateText('word'.repeat(250))).toBeWithin(230, 300);
});

test('any history, compacted again and again, fits and keeps what matters', async () => {
  const step = fc.tuple(
    fc.constantFrom('prompt', 'read', 'edit', 'error'),
    fc.integer({ min: 1, max: 9000 }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(step, { minLength: 1 }), { minLength: 1 }),
      fc.constantFrom('', prose(9000)),
      async (rounds, summary) => {
        const messages = [{ role: 'user', parts: text('the first request') }];
        const summariser = {
          window: 8000,
          ask: async () => reply(text(summary)),
        };
        let current: undefined;
        for (const round of rounds) {
          for (const one of round)
            messages.push(...messagesFor(one, messages.length));
          const result = await compact({
            messages,
            current,
            room: 5000,
            pinned: ['the todos'],
            summariser,
          });
          current = result.compaction;
          const context = deriveContext(messages, current);
          const whole = JSON.stringify(context);
          expect(result.tokens).toBeLessThanOrEqual(5000);
          expect(whole).toContain('the first request');
          expect(whole).toContain(
            messages.findLast(({ role }) => role === 'user').parts[0].text,
          );
          for (const file of messages.flatMap(({ changed }) => changed ?? []))
            expect(whole).toContain(file);
          if (current.start > 0) expect(whole).toContain('the todos');
          const calls = context.flatMap(({ parts }) =>
            parts.flatMap(({ id }) => id ?? []),
          );
          expect(context.flatMap(({ callId }) => callId ?? [])).toEqual(calls);
        }
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});
