import { commonEnds } from '../../services/code/strings.ts';
import type { Splice } from './document.ts';

/** Models see and write only `\n`, so matching happens in that form. */
export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/**
 * Turns splices of `toLf(raw)` into the smallest splices of `raw`. Lines that
 * stay keep their own ends, and new ones get their neighbour's.
 */
export function toRawSplices(
  raw: string,
  lf: string,
  splices: Splice[],
): Splice[] {
  const rawOffset = rawOffsets(raw);
  const endNear = nearbyEnds(raw);
  return splices.map((splice) => {
    const [head, tail] = commonEnds(
      lf.slice(splice.start, splice.end),
      splice.text,
    );
    const start = rawOffset(splice.start + head);
    const end = rawOffset(splice.end - tail);
    const text = splice.text.slice(head, splice.text.length - tail);
    if (!text.includes('\n')) return { start, end, text };
    return {
      start,
      end,
      text: withEnds(text, raw.slice(start, end), endNear(start)),
    };
  });
}

/** Maps rising offsets in `toLf(raw)` to offsets in `raw`. */
function rawOffsets(raw: string): (index: number) => number {
  let dropped = 0;
  let next = raw.indexOf('\r\n');
  return (index) => {
    while (next >= 0 && next < index + dropped) {
      dropped++;
      next = raw.indexOf('\r\n', next + 2);
    }
    return index + dropped;
  };
}

/** For rising offsets: how that line ends, or else the last line that does. */
function nearbyEnds(raw: string): (index: number) => string {
  const last = raw.lastIndexOf('\n');
  let next = -1;
  return (index) => {
    if (next < index) next = index > last ? last : raw.indexOf('\n', index);
    return raw[next - 1] === '\r' ? '\r\n' : '\n';
  };
}

function withEnds(text: string, replaced: string, nearby: string): string {
  const mixed = replaced.includes('\r\n') && /(?<!\r)\n/.test(replaced);
  if (!mixed) return text.replaceAll('\n', nearby);
  const old = [...replaced.matchAll(/([^\n]*?)(\r?\n)/gy)];
  const lines = text.split('\n');
  const last = lines.pop();
  // Lines changed in place go by position; otherwise by what they say.
  const byText = Map.groupBy(old.toReversed(), (match) => match[1]);
  const ended = lines.map((line, index) => {
    const source =
      lines.length === old.length ? old[index] : byText.get(line)?.pop();
    return line + (source?.[2] ?? nearby);
  });
  return ended.join('') + last;
}
