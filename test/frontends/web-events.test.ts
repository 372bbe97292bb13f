import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { eventsOf } from '../../src/frontends/web/events.ts';
import { holds, textOf } from '../support/property.ts';

const text = textOf(['\n', '\r', '\u2028', 'data: ', 'id: 9', '"', '中', '😀']);

test('events come out whole and in order, however the stream is cut', () =>
  holds(
    fc.tuple(fc.array(text), fc.array(fc.nat(300))),
    async ([texts, cuts]) => {
      const sent = texts.map((one, at) => ({
        id: String(at),
        data: JSON.stringify(one),
      }));
      const blocks = sent.map(
        ({ id, data }) => `: alive\n\nid: ${id}\ndata: ${data}\n\n`,
      );
      const bytes = Buffer.from(`${blocks.join('')}data: "cut off`);
      const starts = [0, ...cuts.sort((a, b) => a - b)];
      const body = new ReadableStream({
        start(stream) {
          for (const [at, start] of starts.entries())
            stream.enqueue(bytes.subarray(start, starts[at + 1]));
          stream.close();
        },
      });
      const events = await Array.fromAsync(eventsOf(body));
      expect(events.filter(({ data }) => data)).toEqual(sent);
    },
  ));
