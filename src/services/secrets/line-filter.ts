import { resolve } from 'node:path';
import { sizeOf } from './project-files.ts';
import { isStockLine } from './values.ts';

const HIDDEN =
  '[Lines of a guarded file are hidden. Read it by name to ask the user.]\n';
const DIFF_HEADER = /^diff -.* "?(?:b\/)?([^ "]+)"?$/;
const DIFF_BODY = /^([ +@\\-]|(index|new|old|deleted|similarity|rename) )/;
/** A file's name, a line's number or a diff's mark ends within this. */
const PREFIX_CHARS = 300;
const LONGEST_LINE = 64 * 1024;
/** A shorter line, such as `}`, is in any file. */
const SHORTEST_SECRET = 8;
const MOST_REMEMBERED = 10_000;

/** Takes the lines of guarded files out of what a search or a diff prints. */
export class LineFilter {
  /** Latin-1, so that the bytes pass unchanged whatever their encoding. */
  private unfinished = '';
  private diffOf: 'guarded' | 'open' | undefined;
  private hiding = false;
  private readonly files = new Map<string, 'guarded' | 'open' | undefined>();
  /** For output that does not say which file it is from. */
  private readonly secretLines: ReadonlySet<string>;

  constructor(
    private readonly cwd: string,
    private readonly mayShow: (path: string) => boolean,
    secretTexts: readonly string[],
  ) {
    this.secretLines = new Set(
      secretTexts
        .flatMap((text) => text.split('\n'))
        .map((line) => line.trim())
        .filter((line) => line.length >= SHORTEST_SECRET && !isStockLine(line)),
    );
  }

  /** Without a chunk, gives up the last line, which has no end. */
  pass(chunk?: Uint8Array): Uint8Array {
    const text = this.unfinished + Buffer.from(chunk ?? []).toString('latin1');
    const whole = text.lastIndexOf('\n') + 1;
    const end =
      chunk && text.length - whole < LONGEST_LINE ? whole : text.length;
    this.unfinished = text.slice(end);
    const lines = text.slice(0, end).match(/[^\n]*\n|[^\n]+/g) ?? [];
    return Buffer.from(lines.map((one) => this.shown(one)).join(''), 'latin1');
  }

  private shown(raw: string): string {
    const wasHiding = this.hiding;
    const line = Bun.stripANSI(Buffer.from(raw, 'latin1').toString());
    this.hiding = this.isGuarded(line.replace(/\r?\n$/, ''));
    if (!this.hiding) return raw;
    return wasHiding ? '' : HIDDEN;
  }

  private isGuarded(line: string): boolean {
    const start = line.slice(0, 2 * PREFIX_CHARS);
    const [, changed] = DIFF_HEADER.exec(start) ?? [];
    if (changed) {
      this.diffOf = this.standing(changed);
      return false;
    }
    if (!DIFF_BODY.test(line)) this.diffOf = undefined;
    const source = this.diffOf ?? this.fileOf(start);
    if (source) return source === 'guarded';
    const marks = [
      ...line.slice(0, PREFIX_CHARS).matchAll(/^|[:+-]/g),
      ...line.matchAll(/^[+-]/g),
    ];
    return marks.some(({ index, 0: mark }) =>
      this.secretLines.has(line.slice(index + mark.length).trim()),
    );
  }

  /** grep starts a match with `name:`, and a numbered line near it with `name-7-`. */
  private fileOf(line: string): 'guarded' | 'open' | undefined {
    const [, name] = /^([^:\0]+?)(?::|-\d+-)/.exec(line) ?? [];
    if (!name) return undefined;
    if (this.files.size > MOST_REMEMBERED) this.files.clear();
    if (!this.files.has(name)) {
      const exists = sizeOf(resolve(this.cwd, name)) !== undefined;
      this.files.set(name, exists ? this.standing(name) : undefined);
    }
    return this.files.get(name);
  }

  private standing(name: string): 'guarded' | 'open' {
    return this.mayShow(resolve(this.cwd, name)) ? 'open' : 'guarded';
  }
}
