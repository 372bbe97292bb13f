import { head, tail } from '../../platform/clip.ts';
import {
  endsAbruptly,
  fromBoundary,
  readable,
  toBoundary,
  unfinishedLine,
} from './clean.ts';
import { Spill } from './spill.ts';

/** Bytes held in memory for each end of the output. */
const WINDOW = 512 * 1024;
const RECENT = 4096;

/** Collects output in flat memory: its start, its end, and a capped file. */
export class Output {
  readonly #dir: string;
  /** Holds everything so far, or after an overflow the latest part. */
  #buffer = Buffer.alloc(0);
  #length = 0;
  #total = 0;
  #overflow: { start: Buffer; spill: Spill } | undefined;

  constructor(dir: string) {
    this.#dir = dir;
  }

  get #held(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }

  write(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length; at += WINDOW) {
      const part = chunk.subarray(at, at + WINDOW);
      this.#makeRoom(part.length);
      this.#buffer.set(part, this.#length);
      this.#length += part.length;
      this.#total += part.length;
      this.#overflow?.spill.write(part);
    }
  }

  #makeRoom(bytes: number): void {
    if (this.#length + bytes > 2 * WINDOW) {
      this.#overflow ??= {
        start: Buffer.from(this.#held.subarray(0, WINDOW)),
        spill: this.#save(),
      };
      this.#buffer.copyWithin(0, this.#length - WINDOW, this.#length);
      this.#length = WINDOW;
    }
    const needed = this.#length + bytes;
    if (needed > this.#buffer.length) {
      this.#buffer = Buffer.concat([this.#held], 2 * needed);
    }
  }

  #save(): Spill {
    const spill = new Spill(this.#dir);
    spill.write(this.#held);
    return spill;
  }

  /** The last few lines, for showing progress. */
  recent(): Promise<string> {
    const end = Buffer.from(this.#held.subarray(-RECENT));
    return readable(this.#total > RECENT ? fromBoundary(end) : end);
  }

  /** Removes and returns a last line that is better read once it is whole. */
  holdBack(wholeLines: boolean): Uint8Array {
    const line = unfinishedLine(this.#held);
    if (!line || !(wholeLines || endsAbruptly(line))) return new Uint8Array();
    this.#length -= line.length;
    return line;
  }

  /** At most `limit` characters, of the lines that match `filter`. */
  async render(limit: number, filter?: RegExp): Promise<string> {
    const read = async (bytes: Buffer): Promise<string> =>
      matchingLines(await readable(bytes), filter);
    if (!this.#overflow) {
      const text = await read(this.#held);
      if (text.length <= limit) return text;
      return joinEnds(text, this.#gap(this.#save()), text, limit);
    }
    const { start, spill } = this.#overflow;
    return joinEnds(
      await read(toBoundary(start)),
      this.#gap(spill),
      await read(fromBoundary(this.#held.subarray(-WINDOW))),
      limit,
    );
  }

  #gap(spill: Spill): string {
    return `\n[The middle of ${this.#total} bytes of output is left out; ${spill.whereabouts}]\n`;
  }
}

function matchingLines(text: string, filter: RegExp | undefined): string {
  if (!filter) return text;
  const lines = text.split('\n');
  return lines.filter((line) => filter.test(line)).join('\n');
}

/** The end gets the larger share: that is where failures are summed up. */
function joinEnds(
  start: string,
  gap: string,
  end: string,
  limit: number,
): string {
  const room = limit - gap.length;
  const first = head(start, Math.floor(room / 3));
  return first + gap + tail(end, room - first.length);
}
