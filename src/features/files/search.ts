import { readFile } from 'node:fs/promises';
import { dirname, relative, sep } from 'node:path';
import type { ToolContext } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { runRipgrep } from '../../platform/ripgrep.ts';
import { decodeText } from '../../platform/text.ts';
import type { GrepInput } from './inputs.ts';
import { FirstByPath } from './page.ts';
import { globFilter, lineArgs, matchArgs, walkArgs } from './search-args.ts';

/** Judging a file costs more than searching it, and a hidden one must not count. */
export const MAX_COUNTED_FILES = 10_000;
const MAX_DECODED_FILES = 500;
const MAX_DECODED_BYTES = 16 * 2 ** 20;
/** `.` matches only valid UTF-8, so the lines left over are in another code. */
const NOT_UTF8 = ['--invert-match', '--max-count=1', '--regexp=^.*$'];

export interface FileHit {
  path: string;
  count: number;
  /** ripgrep cannot read it as it is, and must be given its text. */
  legacy?: boolean;
}

interface Walk {
  found: FirstByPath<FileHit>;
  complaints: string;
}

/** Gets each line of output. Returning false ends the run. */
type OnRecord = (path: string, rest: string) => boolean;

/**
 * One Grep call, in two passes. ripgrep first finds the files, in parallel and
 * in any order; lines are then fetched from only those that will be shown.
 */
export class Search {
  readonly #cwd: string;

  constructor(
    private readonly input: GrepInput,
    private readonly root: string,
    private readonly isFolder: boolean,
    private readonly context: ToolContext,
    private readonly host: Host,
  ) {
    this.#cwd = isFolder ? root : dirname(root);
  }

  /**
   * The first `most` matching files by path, and how many there are:
   * from `MAX_COUNTED_FILES` up, at least that many.
   */
  async findFiles(
    most: number,
  ): Promise<{ hits: FileHit[]; total: number; warnings: string[] }> {
    const counting = this.input.output_mode === 'count';
    const args = [
      ...matchArgs(this.input),
      ...(counting ? [] : ['--max-count=1']),
    ];
    const warnings: string[] = [];
    const legacy = await this.#legacyFiles(warnings);
    const { found, complaints } = await this.#walk(args, most, legacy);
    if (complaints) {
      if (found.total === 0) await this.#checkArguments();
      warnings.push(`Not all was searched: ${complaints}`);
    }
    for (const path of legacy) {
      await this.#runDecoded(['--count', ...args], path, (_, count) => {
        found.add({ path, count: Number(count), legacy: true });
        return true;
      });
    }
    return { hits: found.sorted(), total: found.total, warnings };
  }

  /** Each file's lines as `12:match` or `13-context`; `most` are enough. */
  async findLines(
    hits: FileHit[],
    most: number,
  ): Promise<Map<FileHit, string[]>> {
    const args = [...matchArgs(this.input), ...lineArgs(this.input)];
    const byPath = new Map<string, string[]>();
    const plain = hits.filter((hit) => !hit.legacy).map((hit) => hit.path);
    let room = most;
    if (plain.length > 0) {
      await this.#run([...args, '--', ...plain], (path, line) => {
        const lines = byPath.get(path) ?? [];
        byPath.set(path, lines);
        lines.push(tidy(line));
        return --room > 0;
      });
    }
    const result = new Map<FileHit, string[]>();
    room = most;
    for (const hit of hits) {
      if (room <= 0) break;
      let lines = byPath.get(hit.path) ?? [];
      const garbled = lines.some((line) => line.includes('\uFFFD'));
      if (hit.legacy || (garbled && canDecode(hit.path))) {
        lines = [];
        await this.#runDecoded(
          args,
          hit.path,
          (_, line) => lines.push(tidy(line)) < room,
        );
      }
      result.set(hit, lines);
      room -= lines.length;
    }
    return result;
  }

  /** An ASCII pattern matches the bytes of older encodings; others do not. */
  async #legacyFiles(warnings: string[]): Promise<Set<string>> {
    if (!/[^\0-\x7f]|\\[pu]/.test(this.input.pattern)) return new Set();
    const { found } = await this.#walk(NOT_UTF8, MAX_DECODED_FILES);
    const paths = found
      .sorted()
      .map((hit) => hit.path)
      .filter(canDecode);
    if (found.total > paths.length) {
      warnings.push(
        `Files in older encodings that were too big or too many to decode, and may match too: ${found.total - paths.length}${found.total < MAX_COUNTED_FILES ? '' : ' or more'}.`,
      );
    }
    return new Set(paths);
  }

  /** The first `most` files by path. */
  async #walk(
    args: string[],
    most: number,
    except?: ReadonlySet<string>,
  ): Promise<Walk> {
    const wanted = globFilter(this.input.glob);
    const allowed = (path: string): boolean =>
      !this.isFolder ||
      (wanted(relative(this.root, path).replaceAll(sep, '/')) &&
        this.context.mayRead(path));
    const walk = [...walkArgs(this.input, this.#cwd), '--count', ...args];
    const collect = async (
      enough: number,
      ...order: string[]
    ): Promise<Walk> => {
      const found = new FirstByPath<FileHit>(most);
      const complaints = await this.#run(
        [...order, ...walk, '--', this.root],
        (path, count) => {
          if (!except?.has(path) && allowed(path))
            found.add({ path, count: Number(count) });
          return found.total < enough;
        },
      );
      return { found, complaints };
    };
    const parallel = await collect(MAX_COUNTED_FILES);
    if (parallel.found.total < MAX_COUNTED_FILES) return parallel;
    // So many match that a walk in order can soon stop, though it has one thread.
    const inOrder = await collect(most, '--sort=path');
    inOrder.found.total = MAX_COUNTED_FILES;
    return inOrder;
  }

  /** On empty input, ripgrep can only complain of the call itself. */
  async #checkArguments(): Promise<void> {
    const args = [
      ...walkArgs(this.input, this.#cwd),
      ...matchArgs(this.input),
      '-',
    ];
    const complaints = await this.#run(args, () => true, Buffer.from('\n'));
    if (!complaints) return;
    const hint = complaints.includes('file type')
      ? 'Use glob instead of type.'
      : 'pattern is a regex: escape ( ) [ ] { } with a backslash, and set multiline to match \\n.';
    throw new Error(`${complaints}\n${hint}`);
  }

  async #runDecoded(
    args: string[],
    path: string,
    onRecord: OnRecord,
  ): Promise<void> {
    const { encoding } = this.host;
    const { text } = await decodeText(await readFile(path), encoding);
    await this.#run([...args, '-'], onRecord, Buffer.from(text));
  }

  #run(
    args: string[],
    onRecord: OnRecord,
    stdin?: Uint8Array,
  ): Promise<string> {
    let pending = '';
    return runRipgrep(this.host, {
      args: ['--null', '--with-filename', '--color=never', ...args],
      cwd: this.#cwd,
      signal: this.context.signal,
      stdin,
      // A record is a path, NUL, and a line. A path may hold line breaks.
      onOutput(text) {
        pending += text;
        for (;;) {
          const split = pending.indexOf('\0');
          const end = split < 0 ? -1 : pending.indexOf('\n', split);
          if (end < 0) return true;
          const [path, rest] = [
            pending.slice(0, split),
            pending.slice(split + 1, end),
          ];
          pending = pending.slice(end + 1);
          if (!onRecord(path, rest)) return false;
        }
      },
    });
  }
}

function canDecode(path: string): boolean {
  return Bun.file(path).size <= MAX_DECODED_BYTES;
}

function tidy(line: string): string {
  if (line.includes('\0'))
    return line.replace(/(?<=^\d+.).*/s, '[binary data]');
  return line.replace(/\r$/, '');
}
