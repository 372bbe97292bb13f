import type { Message } from './message.ts';

/** A line of the append-only session log. */
export type Entry =
  | { type: 'message'; message: Message }
  /** Takes back all that came after the first `keep` messages. */
  | { type: 'rewind'; keep: number }
  /** A feature's durable value; the last entry for a key holds. */
  | { type: 'state'; key: string; value: unknown };
