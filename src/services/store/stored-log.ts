import { head } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Entry } from '../../protocol/entry.ts';
import { type Message, textOf } from '../../protocol/message.ts';
import type { Redact } from '../secrets/redact.ts';
import { type Journal, TakenOverError } from '../storage/journal.ts';
import { entryLine, headerLine, type Labels, parseLog } from './format.ts';
import { SessionLog } from './log.ts';
import { isSnapshotDue, renewSnapshot } from './snapshot.ts';

const SYNC_AFTER_MS = 250;
const RETRY_AFTER_MS = 2000;
const TITLE_CHARS = 80;

/** What a log needs of its store. */
export interface LogStorage {
  redact: Redact;
  /** Makes the folders, and brings the project's identity up to date. */
  prepare(): void;
  /** A new, unwritten session that holds `text`, the log of session `id`. */
  copy(id: string, text: string): { id: string; journal: Journal };
}

/** A log that is written as it grows, and goes on in memory if it cannot be. */
export class StoredLog extends SessionLog {
  /** Told of failures; until it is replaced, they are added to `problems`. */
  report = (text: string): void => void this.problems.push(text);
  /** Lines that wait for the first message; without one nothing is stored. */
  private held: string[] | undefined;
  private prepared = false;
  private failing = false;
  private closed = false;
  private timer: Timer | undefined;

  constructor(
    /** That of the file, which changes if another process takes it over. */
    public id: string,
    readonly labels: Labels,
    private journal: Journal,
    private readonly storage: LogStorage,
    source?: SessionLog,
  ) {
    super(source);
    this.held = source ? undefined : [];
    this.slim();
  }

  get started(): boolean {
    return this.held === undefined;
  }

  override append(entry: Entry): void {
    const hidden = this.storage.redact(entry);
    const line = entryLine(hidden, this.messages.length);
    if (entry.type === 'rewind') this.restore();
    super.append(entry);
    if (this.held && hidden.type !== 'message') {
      this.held.push(line);
      return;
    }
    if (hidden.type === 'message') this.start(hidden.message);
    this.journal.add(line);
    this.save();
    if (entry.type === 'message') return;
    const before = this.slimmed;
    this.slim();
    if (isSnapshotDue(before, this.slimmed))
      renewSnapshot(this.id, this.journal);
  }

  /** If the disk is away, emptied messages stay empty. */
  override history(): Message[] {
    const stored = this.reread()?.messages ?? [];
    return this.messages.map((message, index) =>
      index < this.slimmed ? (stored[index] ?? message) : message,
    );
  }

  text(): string {
    return this.journal.read().text;
  }

  /** Never throws: a failure is reported once, and the write is tried again. */
  save(sync = false): void {
    try {
      this.write(sync);
      if (this.failing) this.report('The session is saved again, in full.');
      this.failing = false;
    } catch (error) {
      if (!this.failing) {
        this.report(
          `Cannot save the session to ${this.journal.path}: ${messageOf(error)}. It goes on in memory, and is saved if the disk comes back; /export FILE saves it elsewhere.`,
        );
      }
      this.failing = true;
    }
    if (this.closed || (sync && !this.failing)) return;
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        this.save(true);
      },
      this.failing ? RETRY_AFTER_MS : SYNC_AFTER_MS,
    ).unref();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    if (!this.started) return;
    // The session may have changed the files that the project is known by.
    this.prepared = false;
    this.save(true);
    if (this.failing)
      this.report(`The end of session ${this.id} could not be saved.`);
    try {
      this.journal.lock.release();
    } catch {
      // A lock that outlives its process is taken over.
    }
  }

  private start(first: Message): void {
    if (!this.held) return;
    // The prompt comes last, after the names of attached files.
    const typed = first.parts.at(-1);
    const prompt = typed?.type === 'text' && !typed.note && typed.text.trim();
    this.labels.title ??= titleFrom(prompt || textOf(first));
    const header = headerLine(this.storage.redact(this.labels));
    this.journal.add(header + this.held.join(''));
    this.held = undefined;
  }

  private write(sync: boolean): void {
    if (!this.prepared) this.storage.prepare();
    this.prepared = true;
    try {
      this.journal.write(sync);
    } catch (error) {
      if (!(error instanceof TakenOverError)) throw error;
      const { id, journal } = this.storage.copy(this.id, this.text());
      this.report(
        `Another process has taken session ${this.id}, so this one goes on in a fork, ${id}.`,
      );
      this.id = id;
      this.journal = journal;
      journal.write(sync);
    }
  }

  private restore(): void {
    const whole = this.reread();
    if (whole) this.recall(whole);
  }

  private reread(): SessionLog | undefined {
    try {
      return this.slimmed > 0 ? parseLog(this.id, this.text()) : undefined;
    } catch (error) {
      this.report(`Cannot read this session's start: ${messageOf(error)}`);
      return undefined;
    }
  }
}

export function titleFrom(text: string): string {
  const start = head(text.trim(), TITLE_CHARS);
  return start.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
