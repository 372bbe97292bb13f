import type { Message } from './message.ts';

/** A line of the append-only session log. */
export type Entry =
  | { type: 'message'; message: Message }
  /** The last one says how the model's context follows from the messages. */
  | ({ type: 'compaction' } & Compaction)
  /** Takes back all that came after the first `keep` messages. */
  | { type: 'rewind'; keep: number }
  /**
   * A feature's durable value; the last entry for a key holds. A rewind takes it
   * back, unless it is `lasting`.
   */
  | { type: 'state'; key: string; value: unknown; lasting?: true };

/** What stands in for the messages that have left the context. */
export interface Digest {
  /** The user's requests, word for word, from the part that is summarised. */
  requests: string[];
  /** Written by the model. */
  summary: string;
  /** What came after the summary, with tool calls in a line each. */
  story: string;
  files: string[];
  /** What features want kept, such as the todo list. */
  pinned: string[];
}

export interface Compaction {
  /** How many messages there were when it was made. */
  at: number;
  /** The index of the first message that is still in the context. */
  start: number;
  /** Old tool output is snipped in the messages before this index. */
  snipBefore: number;
  /** Present if `start` is above 0. */
  digest?: Digest;
}
