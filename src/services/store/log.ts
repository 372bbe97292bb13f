import type { Compaction, Entry } from '../../protocol/entry.ts';
import type { Message, TextPart } from '../../protocol/message.ts';

type Mark = Extract<Entry, { type: 'compaction' | 'state' }>;

/** A front end shows this many of the latest messages without reading the log again. */
const KEPT_WHOLE = 60;

/** A log without what has left the context, or what only a rewind would need. */
export interface SlimLog {
  messages: Message[];
  slimmed: number;
  problems: string[];
  marks: { at: number; mark: Mark }[];
}

/** A session's entries, and what follows from them. */
export class SessionLog implements SlimLog {
  readonly messages: Message[];
  /** So many of the first messages may have been emptied: see `history`. */
  slimmed: number;
  /** What the user should be told of how the session was opened. */
  readonly problems: string[];
  /** Whether it was loaded with stand-ins for lost messages. */
  hasGaps = false;
  compaction: Compaction | undefined;
  private readonly values = new Map<string, unknown>();
  /** Those that no rewind has taken back; `at` messages came before each. */
  marks: SlimLog['marks'] = [];

  /** Starts empty, or as a copy of `source`. */
  constructor(source?: SlimLog) {
    this.messages = source?.messages.slice() ?? [];
    this.slimmed = source?.slimmed ?? 0;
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

  /** Frees the replies and results that have left the context, and superseded compactions. */
  slim(): void {
    const { messages, compaction } = this;
    const end = Math.min(compaction?.start ?? 0, messages.length - KEPT_WHOLE);
    if (end <= this.slimmed) return;
    this.marks = this.marks.filter(
      ({ mark }) => mark.type !== 'compaction' || mark === compaction,
    );
    for (; this.slimmed < end; this.slimmed++)
      messages[this.slimmed] = emptied(messages[this.slimmed] as Message);
  }

  /** Takes back from a whole copy what was freed. */
  protected recall(whole: SessionLog): void {
    Object.assign(this.messages, whole.messages.slice(0, this.slimmed));
    this.setMarks(whole.marks);
    this.slimmed = 0;
  }

  private applyMark(mark: Mark): void {
    if (mark.type === 'compaction') this.compaction = mark;
    else this.values.set(mark.key, mark.value);
  }

  private setMarks(marks: SlimLog['marks']): void {
    this.marks = marks;
    this.values.clear();
    this.compaction = undefined;
    for (const { mark } of this.marks) this.applyMark(mark);
  }
}

/** A checklist stays, since a front end shows the latest one however old it is. */
function emptied(message: Message): Message {
  if (message.role === 'user') return message;
  const hasView = message.role === 'tool' && message.view?.kind !== 'checklist';
  const parts = lastingParts(message);
  return { ...message, ...(hasView && { view: undefined }), parts };
}

/** The instructions in a message, which no compaction drops. */
export function lastingParts({ parts }: Message): TextPart[] {
  return parts.flatMap((part) => ('lasting' in part ? part : []));
}
