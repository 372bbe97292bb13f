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
import type { StepEvent } from './frame.ts';
import type { Attempt, Pause } from './result.ts';
import type { RunRights } from './rights.ts';

const VERSION = 1;
const SUFFIX = '.jsonl';

export type RunStatus = 'succeeded' | 'failed' | 'paused' | 'interrupted';

/** The rights are those of the latest `run` or `resume`. */
export interface RunStart extends RunRights {
  /** All of it, since its file may be edited before a resume. */
  workflow: Workflow;
  inputs: Record<string, unknown>;
  /** The file, if the web UI's editor began it. */
  file?: { name: string; hash: string };
}

/** The session of one `run` or `resume`. */
interface InSession {
  session?: string;
}

export interface RunEnding {
  status: RunStatus;
  error?: string;
  pause?: Pause;
  outputs?: Record<string, unknown>;
}

/** A step has begun, failed or been skipped. `acts`: it can change things by itself. */
interface Progress extends Pick<StepEvent, 'path' | 'status' | 'error'> {
  acts?: boolean;
}

type Entry =
  | ({ type: 'start'; version: number } & RunStart & InSession)
  | ({ type: 'resume'; rights?: RunRights } & InSession)
  | ({ type: 'progress' } & Progress)
  | ({ type: 'step'; path: string } & Attempt)
  | ({ type: 'end' } & RunEnding);

/** One run's progress: a line of JSON for each step that begins or ends. */
export class RunLog {
  /** By path, in the order in which they finished. */
  readonly attempts = new Map<string, Attempt>();
  /** The last that was read of each step, by path, oldest first. */
  readonly steps = new Map<string, StepEvent & Progress>();
  /** The id of the session that last ran it. */
  session?: string;
  end?: RunEnding;
  private start?: RunStart;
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

  /** The steps that had begun and not succeeded, and that a resume runs again from their start. */
  get repeats(): string[] {
    const begun = [...this.steps.values()].filter(({ acts }) => acts);
    return begun
      .map(({ path }) => path)
      .filter((path) => !this.attempts.has(path));
  }

  get readable(): boolean {
    return this.start !== undefined;
  }

  get unfinished(): boolean {
    const { status } = this;
    return this.readable && status !== 'succeeded' && status !== 'failed';
  }

  begin(start: RunStart, session: string): void {
    makeFolder(dirname(this.file));
    this.append({ type: 'start', version: VERSION, ...start, session });
  }

  /** Takes the run over, with all that its last owner wrote. */
  reopen(session: string, rights: RunRights): void {
    if (!this.journal.claim())
      throw new UsageError(`Run ${this.id} is still going in another process.`);
    this.read(this.journal.load().text);
    this.append({ type: 'resume', session, rights });
  }

  /** Only the start of a step that acts has to outlast a power cut. */
  progress(step: Progress): void {
    this.append({ type: 'progress', ...step }, step.acts ?? false);
  }

  record(path: string, attempt: Attempt): void {
    this.append({ type: 'step', path, ...attempt });
  }

  close(ending: RunEnding): void {
    try {
      this.append({ type: 'end', ...ending });
    } finally {
      this.journal.lock.release();
    }
  }

  read(text = readBlob(this.file)?.toString() ?? ''): this {
    for (const line of text.split('\n')) {
      const entry = parseJson(line) as Entry | undefined;
      if (entry?.type === 'start' && entry.version === VERSION)
        this.start = entry;
      if (entry?.type === 'start' || entry?.type === 'resume')
        this.session = entry.session;
      if (entry?.type === 'progress') this.see(entry);
      if (entry?.type === 'step') {
        const { ok, output, error } = entry.result;
        const status = ok ? 'succeeded' : 'failed';
        this.attempts.set(entry.path, entry);
        this.see({ path: entry.path, status, output, error });
      }
      if (entry?.type === 'resume') {
        this.end = undefined;
        this.start &&= { ...this.start, ...entry.rights };
      }
      if (entry?.type === 'end') this.end = entry;
    }
    return this;
  }

  private see(step: StepEvent & Progress): void {
    const { acts } = this.steps.get(step.path) ?? {};
    this.steps.delete(step.path);
    this.steps.set(step.path, { acts, ...step });
  }

  private append(entry: Entry, sync = true): void {
    this.journal.add(`${JSON.stringify(this.redact(entry))}\n`);
    // Synced, or a power cut would make a resume repeat finished steps.
    this.journal.write(sync);
  }
}

/** Ids sort by time. */
export function newRunId(): string {
  const time = new Date().toISOString().replace(/\D/g, '');
  return `${time.slice(0, 8)}-${time.slice(8)}-${Bun.randomUUIDv7().slice(-4)}`;
}

export function startOfRun(id: string): number {
  return Date.parse(
    id.replace(/^(....)(..)(..)-(..)(..)(..)(...).*/, '$1-$2-$3T$4:$5:$6.$7Z'),
  );
}

/** Newest first. */
export function runIds(projectDir: string): string[] {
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
