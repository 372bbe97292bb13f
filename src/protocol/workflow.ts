import type { Request } from './request.ts';

export interface WorkflowEntry {
  name: string;
  origin: 'project' | 'user' | 'shipped';
  description: string;
}

export interface WorkflowFile extends Omit<WorkflowEntry, 'description'> {
  text: string;
  /** Of the bytes on disk. A save must give it back. */
  hash: string;
  /** Its name means another file, as the project is not trusted. */
  shadowed: boolean;
}

export interface StepProgress {
  type: 'step';
  /** Where the step is in the file: `steps[0].then[1]`. */
  address: string;
  /** This very run of it: `fix[2]/check`. */
  path: string;
  status:
    | 'running'
    | 'succeeded'
    | 'failed'
    | 'skipped'
    | 'restored'
    | 'paused'
    | 'interrupted';
  output?: string;
  error?: string;
}

export interface RunEnd {
  type: 'end';
  status: 'succeeded' | 'failed' | 'paused' | 'interrupted';
  /** For `minicode workflow resume`. Absent if the run could not start. */
  runId?: string;
  error?: string;
  outputs?: Record<string, unknown>;
}

/** Each replaces the last one of its type, or for a step, of its address. */
export type RunEvent =
  StepProgress | RunEnd | { type: 'requests'; requests: Request[] };

export interface RunSummary {
  runId: string;
  /** The session that last ran it, where its requests are answered. */
  sessionId?: string;
  workflow: string;
  /** The file as it was, if the editor began the run. */
  file?: { name: string; hash: string };
  startedAt: number;
  status: RunEnd['status'] | 'running';
  /** The permission mode that it last ran in, and that a resume has. */
  mode?: string;
  /** The rules and openings that a resume has too, such as `--deny Bash`. */
  flags: string[];
  /** The steps that had begun, and that a resume runs again from their start. */
  repeats: string[];
}
