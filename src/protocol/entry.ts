import type { Message } from './message.ts';

/** A line of the append-only session log. */
export type Entry =
  | { type: 'message'; message: Message }
  /** A feature's durable value; the last entry for a key holds. */
  | { type: 'state'; key: string; value: unknown };
