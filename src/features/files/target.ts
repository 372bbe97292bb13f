import type { Seen } from './seen.ts';

/** The file or folder that a call names. */
export interface Target {
  /** Absolute. */
  path: string;
  /** As the model wrote it, for messages. */
  name: string;
  seen: Seen;
  /** The user's setting for files that are not UTF-8. */
  encoding?: string;
  /** The secrets in `text` that results hide from the model, in order. */
  hiddenIn(text: string): Promise<string[]>;
}
