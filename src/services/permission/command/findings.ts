import type { CommandAnalysis, CommandPart } from './analysis.ts';
import { isHarmlessDevice, physicalPath } from './paths.ts';

const MAX_STEPS = 20_000;
const MAX_DEPTH = 100;

/** What has been learned about one line so far. */
export class Findings {
  readonly parts: CommandPart[] = [];
  readonly home: string | undefined;
  /** Each folder that the shell may be in here: a `cd` can fail or be skipped. */
  folders: string[];
  catastrophe: string | undefined;
  /** How many more folder entries globs may look at. */
  globBudget = 5000;
  private readonly paths = {
    named: new Set<string>(),
    reads: new Set<string>(),
    writes: new Set<string>(),
  };
  private unclear: string | undefined;
  private hidesPrograms = false;
  private steps = 0;
  private depth = 0;

  constructor(cwd: string, home: string | undefined) {
    this.folders = [cwd];
    this.home = home;
  }

  get isClear(): boolean {
    return !this.unclear;
  }

  doubt(reason: string): void {
    this.unclear ??= reason;
  }

  hide(reason: string): void {
    this.doubt(reason);
    this.hidesPrograms = true;
  }

  /** Counts work, and gives up on a line that takes too much. */
  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS || this.depth > MAX_DEPTH)
      throw new RangeError('too complex');
  }

  descend(work: () => void): void {
    this.depth++;
    this.spend(1);
    work();
    this.depth--;
  }

  mayBeIn(folders: string[]): void {
    this.folders = [...new Set([...this.folders, ...folders])];
    this.spend(this.folders.length);
  }

  locate(path: string): string[] {
    this.spend(this.folders.length);
    return this.folders.map((folder) => physicalPath(folder, path));
  }

  note(use: 'named' | 'reads' | 'writes', path: string): void {
    if (path === '' || isHarmlessDevice(path)) return;
    for (const located of this.locate(path)) {
      this.paths.named.add(located);
      this.paths[use].add(located);
    }
  }

  analysis(): CommandAnalysis {
    return {
      parts: this.parts,
      named: [...this.paths.named],
      reads: [...this.paths.reads],
      writes: [...this.paths.writes],
      hidesPrograms: this.hidesPrograms,
      ...(this.unclear && { unclear: this.unclear }),
      ...(this.catastrophe && { catastrophe: this.catastrophe }),
    };
  }
}
