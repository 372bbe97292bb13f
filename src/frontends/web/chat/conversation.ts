import type {
  ChatCommand,
  ChatEvent,
  ChatSnapshot,
  ChatStatus,
} from '../../../protocol/chat.ts';
import { commandPhrases } from '../../../protocol/language.ts';
import type { Request } from '../../../protocol/request.ts';
import { api, isNotFound, messageOf, UNREACHABLE } from '../api.ts';
import type { Connection } from '../connection.ts';
import type { Attachment } from './attachments.ts';
import { copyDraft } from './draft.ts';
import { Feed } from './feed.ts';
import { rememberIfEmpty, reopenEmpty } from './new-chats.ts';
import { PHRASES } from './zh.ts';

interface Outcome {
  sessionId?: string;
  attachmentsUnused?: true;
}

/** One session as the server tells it. It holds no state of its own, and redraws at most once a frame. */
export class Conversation {
  status?: ChatStatus;
  commands: ChatCommand[] = [];
  /** The page's, and those of the session's commands. */
  phrases = PHRASES;
  feed = new Feed();
  requests: Request[] = [];
  /** Nothing has been said in it, so the server has not stored it. */
  isEmpty = false;
  /** Counts what this page has sent. */
  sent = 0;
  /** The number of the last event. It is 0 while the session can only be read. */
  cursor = 0;
  error = '';
  readonly path: string;
  private frame = 0;
  private loads = 0;
  private unfollow?: () => void;

  constructor(
    readonly id: string,
    private readonly connection: Connection,
    private readonly redraw: () => void,
  ) {
    this.path = `/api/sessions/${encodeURIComponent(id)}`;
  }

  get busy(): boolean {
    return this.status?.busy ?? false;
  }

  /** The question, if one waits, that the message box answers. An approval has its own card. */
  get question(): { request: Request; choice: string } | undefined {
    const request = this.requests.find(({ call, callId }) => !(call && callId));
    const choice = request?.choices.find(({ takesText }) => takesText)?.id;
    return request && choice ? { request, choice } : undefined;
  }

  /** Follows the session until the returned function is called. */
  open(): () => void {
    void this.attempt(this.load());
    const unwatch = this.connection.watch(this.path, () => {
      if (this.error === UNREACHABLE) this.dismissError();
      if (!this.unfollow) void this.attempt(this.load());
    });
    return () => {
      unwatch();
      this.stopFollowing();
    };
  }

  /** Sends a prompt or a command. What is sent again with the same `once` is not done again. */
  async send(
    text: string,
    attachments: Attachment[],
    once: string,
  ): Promise<Outcome> {
    this.error = '';
    this.sent++;
    const { outcome } = await api.post<{ outcome?: Outcome }>(
      `${this.path}/prompts`,
      { text, attachments, confirm: true },
      once,
    );
    if (!outcome) this.isEmpty = false;
    return outcome ?? {};
  }

  /** For a button. Tabs that show the same state and press the same button run it once. */
  command(text: string): void {
    void this.attempt(this.send(text, [], `${this.cursor}`));
  }

  interrupt(): Promise<void> {
    return api.post(`${this.path}/interrupt`);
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

  /** Takes a snapshot and follows the events after it. */
  private async load(): Promise<void> {
    // Stopping first keeps a late reset from replacing this snapshot.
    this.stopFollowing();
    const load = this.loads;
    const found = await api
      .get<ChatSnapshot>(this.path)
      .catch(async (error) => {
        if (load !== this.loads) return undefined;
        const id = isNotFound(error) && (await reopenEmpty(this.id));
        if (id) return { id };
        this.status = isNotFound(error) ? undefined : this.status;
        throw error;
      });
    if (!found || load !== this.loads) return;
    if (found.id === this.id) return this.show(found as ChatSnapshot);
    // Another minicode has it open, so this is a fork; or it was empty, and was made anew.
    await copyDraft(this.id, found.id);
    location.replace(`#/chat/${found.id}`);
  }

  private show(snapshot: ChatSnapshot): void {
    const {
      id,
      messages,
      marks,
      events,
      requests,
      commands,
      cursor,
      ...status
    } = snapshot;
    Object.assign(this, { requests, commands, cursor });
    this.feed = new Feed(snapshot);
    this.isEmpty = messages.length === 0;
    this.phrases = { ...PHRASES, ...commandPhrases(commands) };
    this.setStatus(status);
    if (cursor === 0) return;
    this.unfollow = this.connection.follow({
      session: id,
      after: cursor,
      onEvent: (event, number) => this.apply(event, number),
    });
  }

  private stopFollowing(): void {
    this.loads++;
    this.unfollow?.();
    this.unfollow = undefined;
  }

  private apply(event: ChatEvent, cursor: number): void {
    this.cursor = cursor;
    if (event.type === 'reset') void this.attempt(this.load());
    else if (event.type === 'status') this.setStatus(event.status);
    else if (event.type === 'request')
      this.requests = [...this.requests, event.request];
    else if (event.type === 'request_closed')
      this.requests = this.requests.filter(({ id }) => id !== event.id);
    else this.feed.apply(event);
    this.changed();
  }

  private setStatus(status: ChatStatus): void {
    this.status = status;
    if (status.busy) this.isEmpty = false;
    rememberIfEmpty(this.id, this.isEmpty ? status : undefined);
  }

  private changed(): void {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(this.redraw);
  }
}
