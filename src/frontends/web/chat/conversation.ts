import type { SessionEvent } from '../../../protocol/event.ts';
import { commandPhrases } from '../../../protocol/language.ts';
import { textOf } from '../../../protocol/message.ts';
import type { Request } from '../../../protocol/request.ts';
import { api, messageOf, RETRY_MS, subscribe, UNREACHABLE } from '../api.ts';
import { Feed } from './feed.ts';
import type {
  Attachment,
  CommandResult,
  SessionStatus,
  Snapshot,
} from './types.ts';
import { PHRASES } from './zh.ts';

/** One session as the server tells it. It redraws at most once a frame. */
export class Conversation {
  status?: SessionStatus;
  /** The page's, and those of the session's commands. */
  phrases = PHRASES;
  feed = new Feed([]);
  requests: Request[] = [];
  /** Sent in mid-turn, and not yet taken up. */
  queued: string[] = [];
  /** Counts what this page has sent. */
  sent = 0;
  busy = false;
  connected = true;
  error = '';
  private readonly path: string;
  private frame = 0;
  private loads = 0;
  private unsubscribe?: () => void;

  constructor(
    readonly id: string,
    private readonly redraw: () => void,
  ) {
    this.path = `/api/sessions/${encodeURIComponent(id)}`;
  }

  /** Takes a snapshot and follows the events after it. */
  async load(): Promise<void> {
    // Stopping first keeps a late reset from replacing this snapshot.
    this.close();
    const load = this.loads;
    const snapshot = await this.snapshot(load);
    if (!snapshot || load !== this.loads) return;
    const { messages, events, requests, busy, cursor, ...status } = snapshot;
    this.feed = new Feed(messages);
    for (const event of events) this.feed.apply(event);
    this.status = status;
    this.phrases = { ...PHRASES, ...commandPhrases(status.commands) };
    this.requests = requests;
    this.busy = busy;
    this.unsubscribe = subscribe<SessionEvent | { type: 'reset' }>(
      `${this.path}/events?after=${cursor}`,
      (event) =>
        event.type === 'reset' ? this.attempt(this.load()) : this.apply(event),
      (connected) => this.setConnected(connected),
    );
    this.changed();
  }

  close(): void {
    this.loads++;
    this.unsubscribe?.();
  }

  /** Sends a prompt or a command. Resolves to the session to show from now on. */
  async send(text: string, attachments: Attachment[] = []): Promise<string> {
    this.error = '';
    this.sent++;
    if (this.busy && !text.startsWith('/')) this.queued.push(text);
    const { outcome } = await api
      .post<{ outcome?: CommandResult }>(`${this.path}/prompts`, {
        text,
        attachments,
      })
      .catch((error: unknown) => {
        this.queued = this.queued.filter((one) => one !== text);
        throw error;
      });
    if (!outcome) return this.id;
    const { sessionId } = outcome;
    if (sessionId && sessionId !== this.id) return sessionId;
    // A command may have rewritten the conversation.
    await (sessionId ? this.load() : this.refreshStatus());
    if (outcome.text || outcome.views?.length) {
      this.feed.rows.push({ kind: 'outcome', command: text, ...outcome });
    }
    return this.id;
  }

  answer(request: Request, answer: object): Promise<void> {
    const id = encodeURIComponent(request.id);
    this.error = '';
    return api.post(`${this.path}/requests/${id}`, answer);
  }

  interrupt(): Promise<void> {
    return api.post(`${this.path}/interrupt`);
  }

  async setMode(mode: string): Promise<void> {
    await api.patch(this.path, { mode });
    await this.refreshStatus();
  }

  /** Shows why `work` failed, if it does. */
  async attempt(work: Promise<unknown>): Promise<void> {
    await work.catch((error: unknown) => {
      this.error = messageOf(error);
    });
    this.changed();
  }

  dismissError(): void {
    this.error = '';
    this.changed();
  }

  /** Outlasts a lost connection, unless a later load takes over. */
  private async snapshot(load: number): Promise<Snapshot | undefined> {
    while (load === this.loads) {
      try {
        return await api.get<Snapshot>(this.path);
      } catch (error) {
        if (messageOf(error) !== UNREACHABLE) throw error;
        this.setConnected(false);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    return undefined;
  }

  private setConnected(connected: boolean): void {
    this.connected = connected;
    if (connected && this.error === UNREACHABLE) this.error = '';
    this.changed();
  }

  private async refreshStatus(): Promise<void> {
    const { title, cwd, model, mode, context, commands } =
      await api.get<Snapshot>(this.path);
    this.status = { title, cwd, model, mode, context, commands };
  }

  private apply(event: SessionEvent): void {
    this.feed.apply(event);
    if (event.type === 'turn_start') this.busy = true;
    else if (event.type === 'request') this.requests.push(event.request);
    else if (event.type === 'request_closed') {
      this.requests = this.requests.filter(({ id }) => id !== event.id);
    } else if (event.type === 'message' && event.message.role === 'user') {
      const text = textOf(event.message);
      this.queued = this.queued.filter((one) => !text.includes(one));
    } else if (event.type === 'turn_end') {
      this.busy = false;
      this.queued = [];
      this.attempt(this.refreshStatus());
    }
    this.changed();
  }

  private changed(): void {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(this.redraw);
  }
}
