import { expect, test } from 'bun:test';
import { Terminal } from '@xterm/headless';
import * as fc from 'fast-check';
import { InlineScreen } from '../../../src/frontends/tui/screen/inline.ts';

test('the terminal holds each finished line once, then the last picture', async () => {
  const line = fc.constantFrom('', 'a', '你好', 'x'.repeat(10));
  const frame = fc.tuple(
    fc.array(line),
    fc.array(line, { minLength: 1, maxLength: 5 }),
    fc.nat(),
  );
  const holds = async (frames) => {
    const terminal = new Terminal({
      cols: 10,
      rows: 5,
      allowProposedApi: true,
    });
    const screen = new InlineScreen();
    const codes = frames.map(([finished, lines, at]) =>
      screen.draw(
        finished,
        { lines, caret: { row: at % lines.length, column: 0 } },
        10,
      ),
    );
    await new Promise((done) => terminal.write(codes.join(''), done));
    const { active } = terminal.buffer;
    const rows = Array.from({ length: active.length }, (_, y) =>
      active.getLine(y).translateToString(true),
    );
    const wanted = [
      ...frames.flatMap(([finished]) => finished),
      ...frames.at(-1)[1],
    ];
    expect(rows.join('\n').trimEnd()).toBe(wanted.join('\n').trimEnd());
  };
  await fc.assert(fc.asyncProperty(fc.array(frame, { minLength: 1 }), holds), {
    seed: 1,
  });
});
