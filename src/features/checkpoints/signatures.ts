import type { Stats } from 'node:fs';
import { availableParallelism } from 'node:os';

/** Below this, a thread takes longer to start than it saves. */
const ENTRIES_FOR_A_THREAD = 10_000;

interface WorkerInput {
  dirs: string[];
  started: number;
  results: BigUint64Array;
}

/**
 * Tells cheaply whether a folder has changed. In a large project a second
 * thread works through the known folders from the far end; nobody waits for it.
 */
export class Signatures {
  private places?: Map<string, number>;
  private results?: BigUint64Array;
  private worker?: Worker;

  /** `dirs` are in the order in which they will be asked for. */
  constructor(
    dirs: string[],
    entries: number,
    private readonly started: number,
  ) {
    if (entries < ENTRIES_FOR_A_THREAD || availableParallelism() < 2) return;
    this.places = new Map(dirs.map((dir, at) => [dir, at]));
    this.results = new BigUint64Array(new SharedArrayBuffer(dirs.length * 8));
    const source = `onmessage = ({ data }) => (${signAll})(data, ${sign}, ${signatureOf});`;
    this.worker = new Worker(`data:text/javascript;base64,${btoa(source)}`);
    this.worker.postMessage({
      dirs,
      started,
      results: this.results,
    } satisfies WorkerInput);
  }

  /** Zero if the folder must be looked at anyway. */
  of(dir: string): bigint {
    const at = this.places?.get(dir);
    const ready =
      this.results && at !== undefined && Atomics.load(this.results, at);
    if (!ready) return sign(dir, this.started, signatureOf);
    // The two have met.
    this[Symbol.dispose]();
    return ready;
  }

  [Symbol.dispose](): void {
    this.worker?.terminate();
    this.worker = undefined;
  }
}

// The thread gets these three as source text, so they use nothing but globals.

function signAll(
  { dirs, started, results }: WorkerInput,
  signOne: typeof sign,
  hash: typeof signatureOf,
): void {
  for (const [at, dir] of [...dirs.entries()].reverse())
    Atomics.store(results, at, signOne(dir, started, hash));
}

function sign(dir: string, started: number, hash: typeof signatureOf): bigint {
  const fs = process.getBuiltinModule('node:fs');
  try {
    const names = fs.readdirSync(dir);
    // More would hold up the event loop.
    if (names.length > 20_000) return 0n;
    const stats = names.map((name) => fs.lstatSync(`${dir}/${name}`));
    return hash(names, stats, started);
  } catch {
    return 0n;
  }
}

/** A hash of the names, modes, sizes, dates and inodes in a folder. */
export function signatureOf(
  names: string[],
  all: (Stats | undefined)[],
  started: number,
): bigint {
  const numbers: number[] = [];
  for (const stats of all) {
    if (!stats) return 0n;
    numbers.push(stats.mode);
    if (stats.isDirectory()) continue;
    const { size, mtimeMs, ctimeMs, ino } = stats;
    // A second change within one step of the clock would not show.
    const step = mtimeMs % 1000 === 0 ? 2100 : 30;
    if (Math.max(mtimeMs, ctimeMs) > started - step) return 0n;
    numbers.push(size, mtimeMs, ctimeMs, ino);
  }
  return Bun.hash.wyhash(
    names.join('/'),
    Bun.hash.wyhash(new Float64Array(numbers)),
  );
}
