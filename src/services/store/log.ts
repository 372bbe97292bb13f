import type { Compaction, Entry } from '../../protocol/entry.ts';
import type { Message, TextPart } from '../../protocol/message.ts';

type Mark = Extract<Entry, { type: 'compaction' | 'state' }>;

/** A session's entries, and what follows from them. */
export class SessionLog {
  /** Those before `compaction.start` may have been emptied: see `history`. */
  readonly messages: Message[];
  /** What the user should be told of how the session was opened. */
  readonly problems: string[];
  compaction: Compaction | undefined;
  private readonly values = new Map<string, unknown>();
  /** Those that no rewind has taken back; `at` messages came before each. */
  private marks: { at: number; mark: Mark }[] = [];

  /** Starts empty, or as a copy of `source`. */
  constructor(source?: SessionLog) {
    this.messages = source?.messages.slice() ?? [];
    this.problems = source?.problems.slice() ?? [];
    this.setMarks(source?.marks.slice() ?? []);
  }

  append(entry: Entry): void {
    if (entry.type === 'message') this.messages.push(entry.message);
    else if (entry.type === 'rewind') {
      this.messages.splice(entry.keep);
      this.setMarks(
        this.marks.filter(
          ({ at, mark }) => at < entry.keep || 'lasting' in mark,
        ),
      );
    } else {
      this.marks.push({ at: this.messages.length, mark: entry });
      this.applyMark(entry);
    }
  }

  /** Every message, whole. */
  history(): Message[] {
    return [...this.messages];
  }

  state<T>(key: string): T | undefined {
    return this.values.get(key) as T | undefined;
  }

  setState(key: string, value: unknown): void {
    this.append({ type: 'state', key, value });
  }

  /** Frees superseded compactions, which only a rewind would need. */
  protected forgetOldCompactions(): void {
    this.marks = this.marks.filter(
      ({ mark }) => mark.type !== 'compaction' || mark === this.compaction,
    );
  }

  /** Takes back from a stored copy what was freed. */
  protected recallMarks(stored: SessionLog): void {
    this.setMarks(stored.marks);
  }

  private applyMark(mark: Mark): void {
    if (mark.type === 'compaction') this.compaction = mark;
    else this.values.set(mark.key, mark.value);
  }

  private setMarks(marks: SessionLog['marks']): void {
    this.marks = marks;
    this.values.clear();
    this.compaction = undefined;
    for (const { mark } of this.marks) this.applyMark(mark);
  }
}

/** The instructions in a message, which no compaction drops. */
export function lastingParts({ parts }: Message): TextPart[] {
  return parts.flatMap((part) => ('lasting' in part ? part : []));
}
