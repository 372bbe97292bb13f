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

/** One reply's tokens, as the server counted them. */
export interface Tokens {
  /** The cached ones included. */
  input: number;
  cached: number;
  output: number;
}

export interface Run {
  /** The agent's own events, one a line. */
  transcript: string;
  answer: string;
  replies: Tokens[];
  calls: number;
  /** Calls that were cut off, named no tool, or did not fit its schema. */
  malformed: number;
  /** Why the run ended, unless the model ended it. */
  error?: string;
}

export interface Agent {
  name: string;
  run(prompt: string): Promise<Run>;
}
