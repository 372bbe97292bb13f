import type { ChosenEndpoint } from '../../../src/services/config/endpoint.ts';

/** What every agent is given alike. */
export interface Terms {
  endpoint: ChosenEndpoint;
  /** Holds `home` and `project`. */
  scratch: string;
  home: string;
  /** One path for all tasks, so that the server can reuse the system prompt. */
  project: string;
  maxReplies: number;
  maxOutputTokens: number;
}

/** What an agent's output tells of a run. */
export interface Run {
  answer: string;
  calls: number;
  /** Calls that were cut off, named no tool, or did not fit its schema. */
  malformed: number;
  /** Why the run ended, unless the model ended it. */
  error?: string;
}

export interface Agent {
  name: string;
  env: Record<string, string | undefined>;
  command(prompt: string): string[];
  read(output: string): Run;
}
