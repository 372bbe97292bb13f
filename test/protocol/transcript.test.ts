import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { note } from '../../src/protocol/message.ts';
import { Transcript } from '../../src/protocol/transcript.ts';

const text = (text) => ({ type: 'text', text });
const delta = (kind, text) => ({ type: 'delta', delta: { kind, text } });
const message = (role, parts, more) => ({
  type: 'message',
  message: { role, parts, ...more },
});
const call = (id) => ({ type: 'call', id, name: 'UseTool', input: {} });
const view = { kind: 'text', text: 'so far' };
const progress = (callId) => ({
  type: 'tool',
  callId,
  name: 'Think',
  title: 'hm',
  view,
});
const result = (callId, isError) =>
  message('tool', [text('out'), note('hidden')], {
    callId,
    name: 'Think',
    title: 'hm',
    isError,
  });

function replay(events, transcript = new Transcript()) {
  for (const event of events) transcript.apply(event);
  return transcript;
}

test("a turn's events give the same finished items as its messages", async () => {
  const step = fc.record({
    chunks: fc.array(fc.string()),
    retried: fc.boolean(),
    failures: fc.array(fc.boolean(), { maxLength: 3 }),
  });
  const eventsOf = ({ chunks, retried, failures }, at) => {
    const ids = failures.map((_, index) => `${at}-${index}`);
    return [
      ...(retried ? [delta('text', 'lost'), delta('restart')] : []),
      ...chunks.map((chunk) => delta('text', chunk)),
      message('assistant', [text(chunks.join('')), ...ids.map(call)]),
      ...ids.map(progress),
      ...ids.map((id, index) => result(id, failures[index])),
    ];
  };
  await fc.assert(
    fc.property(fc.array(step), (steps) => {
      const events = [
        message('user', [text('go')]),
        ...steps.flatMap(eventsOf),
      ];
      const { finished, live } = replay(events);
      expect(finished).toEqual(
        new Transcript(events.flatMap((one) => one.message ?? [])).finished,
      );
      expect(finished.filter(({ kind }) => kind === 'call')).toHaveLength(
        steps.flatMap((one) => one.failures).length,
      );
      expect(live).toEqual([]);
    }),
    { seed: 4 },
  );
});

test('deltas build a draft, and a restart forgets it', () => {
  const transcript = replay([
    delta('reasoning', 'hm'),
    delta('text', 'a'),
    delta('text', 'b'),
  ]);
  expect(transcript.live).toEqual([
    { kind: 'reasoning', text: 'hm' },
    { kind: 'text', text: 'ab' },
  ]);
  expect(replay([delta('restart')], transcript).live).toEqual([]);
  expect(transcript.finished).toEqual([]);
});

test('a call is live under its real name until its result; notes are hidden', () => {
  const transcript = replay([
    message('user', [note('hidden')]),
    message('assistant', [call('a'), call('b')]),
    progress('a'),
  ]);
  expect(transcript.live).toMatchObject([
    { name: 'Think', title: 'hm', status: 'running', view },
    { status: 'waiting' },
  ]);
  replay([result('a', false), { type: 'turn_end' }], transcript);
  expect(transcript.finished).toMatchObject([
    { number: 1, status: 'done', output: 'out' },
    { number: 2, status: 'lost' },
  ]);
});
