import type { Stats } from 'node:fs';
import { clockStep } from './state.ts';

/**
 * The times in a turn when nothing of it could change a file: while the model
 * wrote, or the user thought. A file dated then is somebody else's work.
 */
export class Pauses {
  private readonly running = new Set<object>();
  private readonly all: { from: number; to: number }[] = [];

  begin(work: object): void {
    const last = this.all.at(-1);
    if (last) last.to = Math.min(last.to, Date.now());
    this.running.add(work);
  }

  end(work: object): void {
    if (this.running.delete(work) && this.running.size === 0)
      this.all.push({ from: Date.now(), to: Infinity });
  }

  hold(stats: Stats | undefined): boolean {
    if (!stats || stats.isDirectory()) return false;
    const [time, step] = [stats.ctimeMs, clockStep(stats)];
    return this.all.some(
      ({ from, to }) => from + step < time && time < to - step,
    );
  }
}
