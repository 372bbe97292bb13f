import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Snapshot } from './snapshot.ts';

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
  private readonly places = new Map<string, number>();
  private results?: BigUint64Array;
  private worker?: Worker;

  constructor(
    private readonly root: string,
    previous: Snapshot,
    private readonly started: number,
  ) {
    const entries = previous.folders
      .values()
      .reduce((sum, row) => sum + row.entries, 0);
    if (entries < ENTRIES_FOR_A_THREAD || availableParallelism() < 2) return;
    const folders = [...previous.folders.keys()];
    for (const [at, folder] of folders.entries()) this.places.set(folder, at);
    this.results = new BigUint64Array(
      new SharedArrayBuffer(folders.length * 8),
    );
    const source = `onmessage = ({ data }) => (${signAll})(data, ${sign});`;
    this.worker = new Worker(`data:text/javascript;base64,${btoa(source)}`);
    const dirs = folders.map((folder) => join(root, folder));
    this.worker.postMessage({
      dirs,
      started,
      results: this.results,
    } satisfies WorkerInput);
  }

  /** Zero if the folder must be looked at anyway. */
  of(folder: string): bigint {
    const at = this.places.get(folder);
    const ready =
      this.results && at !== undefined && Atomics.load(this.results, at);
    if (!ready) return sign(join(this.root, folder), this.started);
    // The two have met.
    this[Symbol.dispose]();
    return ready;
  }

  [Symbol.dispose](): void {
    this.worker?.terminate();
    this.worker = undefined;
  }
}

// The thread gets these two as source text, so they use nothing but globals.

function signAll(
  { dirs, started, results }: WorkerInput,
  signOne: typeof sign,
): void {
  for (const [at, dir] of [...dirs.entries()].reverse()) {
    Atomics.store(results, at, signOne(dir, started));
  }
}

/** A hash of the names, modes, sizes, dates and inodes in a folder. */
function sign(dir: string, started: number): bigint {
  const fs = process.getBuiltinModule('node:fs');
  try {
    const names = fs.readdirSync(dir);
    const numbers: number[] = [];
    for (const name of names) {
      const stats = fs.lstatSync(`${dir}/${name}`);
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
  } catch {
    return 0n;
  }
}
