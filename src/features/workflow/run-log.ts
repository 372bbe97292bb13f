import { dirname, join } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import type { Redact } from '../../services/secrets/redact.ts';
import {
  listStored,
  makeFolder,
  readBlob,
} from '../../services/storage/blobs.ts';
import { Journal } from '../../services/storage/journal.ts';
import { projectPath } from '../../services/storage/layout.ts';
import type { Workflow } from '../../services/workflow/schema.ts';
import type { Attempt, Pause } from './result.ts';

const VERSION = 1;
const SUFFIX = '.jsonl';

export type RunStatus = 'succeeded' | 'failed' | 'paused' | 'interrupted';

export interface RunStart {
  /** All of it, since its file may be edited before a resume. */
  workflow: Workflow;
  inputs: Record<string, unknown>;
}

type Entry =
  | ({ type: 'start'; version: number } & RunStart)
  | { type: 'resume' }
  | ({ type: 'step'; path: string } & Attempt)
  | { type: 'end'; status: RunStatus; pause?: Pause };

/** One run's progress: a line of JSON for each thing that has finished. */
export class RunLog {
  /** By path, in the order in which they finished. */
  readonly attempts = new Map<string, Attempt>();
  private start?: RunStart;
  private end?: { status: RunStatus; pause?: Pause };
  private readonly file: string;
  private readonly journal: Journal;

  constructor(
    projectDir: string,
    readonly id: string,
    private readonly redact: Redact = (value) => value,
  ) {
    this.file = join(folderIn(projectDir), id + SUFFIX);
    this.journal = new Journal(this.file);
  }

  get started(): RunStart {
    if (this.start) return this.start;
    throw new UsageError(
      `${this.file} is damaged, or from a newer version of minicode.`,
    );
  }

  /** A run that is neither over nor held by a process was killed. */
  get status(): RunStatus | 'running' {
    return (
      this.end?.status ??
      (this.journal.lock.isHeld() ? 'running' : 'interrupted')
    );
  }

  get pause(): Pause | undefined {
    return this.end?.pause;
  }

  get unfinished(): boolean {
    const { status } = this;
    return Boolean(this.start) && status !== 'succeeded' && status !== 'failed';
  }

  begin(start: RunStart): void {
    makeFolder(dirname(this.file));
    this.append({ type: 'start', version: VERSION, ...start });
  }

  /** Takes the run over, with all that its last owner wrote. */
  reopen(): void {
    if (!this.journal.claim())
      throw new UsageError(`Run ${this.id} is still going in another process.`);
    this.read(this.journal.load());
    this.append({ type: 'resume' });
  }

  record(path: string, attempt: Attempt): void {
    this.append({ type: 'step', path, ...attempt });
  }

  close(status: RunStatus, pause?: Pause): void {
    try {
      this.append({ type: 'end', status, pause });
    } finally {
      this.journal.lock.release();
    }
  }

  read(text = readBlob(this.file)?.toString() ?? ''): this {
    for (const line of text.split('\n')) {
      const entry = parseJson(line) as Entry | undefined;
      if (entry?.type === 'start' && entry.version === VERSION)
        this.start = entry;
      if (entry?.type === 'step') this.attempts.set(entry.path, entry);
      if (entry?.type === 'resume') this.end = undefined;
      if (entry?.type === 'end') this.end = entry;
    }
    return this;
  }

  private append(entry: Entry): void {
    this.journal.add(`${JSON.stringify(this.redact(entry))}\n`);
    // Synced, or a power cut would make a resume repeat finished steps.
    this.journal.write(true);
  }
}

/** Ids sort by time. */
export function newRunId(): string {
  const time = new Date().toISOString().replace(/\D/g, '');
  return `${time.slice(0, 8)}-${time.slice(8)}-${Bun.randomUUIDv7().slice(-4)}`;
}

/** Newest first. */
function runIds(projectDir: string): string[] {
  return listStored(folderIn(projectDir))
    .filter((name) => name.endsWith(SUFFIX))
    .map((name) => name.slice(0, -SUFFIX.length))
    .sort()
    .reverse();
}

/** Newest first, each read only when it is reached. */
export function* unfinishedRuns(projectDir: string): Generator<RunLog> {
  for (const id of runIds(projectDir)) {
    const log = new RunLog(projectDir, id).read();
    if (log.unfinished) yield log;
  }
}

function folderIn(projectDir: string): string {
  return projectPath(projectDir, 'workflowRuns');
}

/** Without an id, the latest run that is unfinished and not still going. */
export function findRun(projectDir: string, id?: string): RunLog {
  if (id !== undefined) {
    if (runIds(projectDir).includes(id))
      return new RunLog(projectDir, id).read();
    throw new UsageError(
      `This project has no run "${id}". "minicode workflow list" shows the unfinished ones.`,
    );
  }
  for (const log of unfinishedRuns(projectDir)) {
    if (log.status !== 'running') return log;
  }
  throw new UsageError('This project has no run to resume.');
}
