import type { Session } from '../../agent/session.ts';
import { slashCommands } from '../../agent/slash.ts';
import type { Input } from '../../agent/turn.ts';
import type { App } from '../../app/app.ts';
import type { Identity } from '../../app/identity/index.ts';
import { backgroundJobs } from '../../features/shell/jobs.ts';
import { DEFAULT_BOT } from '../../protocol/bot.ts';
import type {
  ChatEvent,
  ChatMark,
  ChatSnapshot,
  ChatStatus,
} from '../../protocol/chat.ts';
import type { SessionEvent } from '../../protocol/event.ts';
import type { Message } from '../../protocol/message.ts';
import { emptyTurn } from '../../protocol/report.ts';
import type { View } from '../../protocol/view.ts';
import type { SessionStore } from '../../services/store/sessions.ts';
import { Feed } from './feed.ts';
import { storedMarks, storeMark, wasRefused } from './marks.ts';

const MAX_RECENT_EVENTS = 1000;
/** The key of what is known of a turn while it runs, in case the server is killed. */
const UNFINISHED = 'unfinished';

/** An open session, and all that its clients need to follow it. */
export class OpenSession {
  readonly feed = new Feed();
  readonly identity: Identity;
  /** The slash commands that are running, by their text. */
  readonly commands = new Map<string, Promise<object>>();
  usedAt = Date.now();
  /** Prompts that are being prepared. */
  calls = 0;
  /** What the messages do not hold yet, for a client that joins in mid-turn. */
  private recent: SessionEvent[] = [];
  private queued: Input[] = [];
  private published?: ChatStatus;
  private readonly storedTitle: string;
  /** What a person was shown of each call that waits for its result. */
  private readonly shown = new Map<string, View | undefined>();
  /** The refusals that have their mark, and the jobs whose end is awaited. */
  private readonly handled = new WeakSet<object>();
  private readonly ended = new WeakSet<object>();

  constructor(
    readonly session: Session,
    readonly app: App,
    /** Called when its line in the list of sessions changes. */
    private readonly onChange: () => void,
  ) {
    this.identity = app.identityOf(session);
    const isStored = session.log.messages.length > 0;
    const stored =
      isStored && this.store.list().find(({ id }) => id === session.id);
    this.storedTitle = stored ? stored.title : '';
    this.recover();
    session.subscribe((event) => this.hear(event));
  }

  get store(): SessionStore {
    return this.app.sessionStore(this.session.cwd);
  }

  get idle(): boolean {
    const { busy, requests } = this.session;
    const waiting = this.calls + requests.pending.length;
    return !busy && waiting === 0 && !this.feed.watched;
  }

  get status(): ChatStatus {
    const { id, cwd, model, busy, permissions, context } = this.session;
    const { bot = DEFAULT_BOT, server } = this.identity.current;
    const labels = this.store.liveLog(id)?.labels;
    return {
      title: labels?.title ?? this.storedTitle,
      bot,
      botName: this.identity.bot?.name,
      cwd,
      model: model.name,
      provider: server?.provider,
      mode: permissions.mode,
      modes: this.app.config.policy.modes,
      busy,
      running: [...this.commands.keys()],
      queued: this.queued.map(({ text }) => text),
      background: this.background(),
      context: { ...context.read(), window: model.contextWindow },
      archived: labels?.archived ?? false,
      blocker: this.identity.blocker,
    };
  }

  /** Taken in one step, so that no event falls between it and its cursor. */
  snapshot(): ChatSnapshot {
    const { session } = this;
    return {
      ...this.status,
      id: session.id,
      messages: session.log.history(),
      marks: storedMarks(session.log),
      events: this.recent,
      requests: session.requests.pending,
      commands: slashCommands(session)
        .filter(({ personal }) => !personal)
        .map(({ name, usage, description, chinese }) => ({
          name,
          usage,
          description,
          chinese,
        })),
      cursor: this.feed.cursor,
    };
  }

  /** Tells the clients of the status, if it has changed. */
  publishStatus(): void {
    const { status, published } = this;
    if (Bun.deepEquals(status, published)) return;
    this.published = status;
    this.push({ type: 'status', status });
    if (status.busy !== published?.busy || status.title !== published.title)
      this.onChange();
  }

  /** Shows `input` as queued until the model has it, or `turn` has ended. */
  enqueue(input: Input, turn: Promise<unknown>): void {
    this.setQueued([...this.queued, input]);
    void turn.then(() => this.dequeue(input));
  }

  mark(mark: ChatMark): void {
    storeMark(this.session.log, mark);
    this.push(mark);
  }

  interrupt(): void {
    this.session.interrupt();
    this.session.requests.dismissAll();
  }

  /** The conversation was rewritten, so clients must fetch it anew. */
  reset(): void {
    this.recent = [];
    this.push({ type: 'reset' });
  }

  private hear(event: SessionEvent): void {
    const { log, turn } = this.session;
    this.usedAt = Date.now();
    if (event.type === 'message') this.noteMessage(event.message);
    if (event.type === 'request' && event.request.callId)
      this.shown.set(event.request.callId, event.request.view);
    if (event.type.startsWith('request')) this.onChange();
    if (event.type === 'turn_start' || event.type === 'turn_end') {
      this.shown.clear();
      this.storeUnfinished();
    }
    // A notice from outside a turn, such as one about trust, comes at each opening.
    const isMark =
      event.type === 'turn_end' || (event.type === 'notice' && turn);
    if (isMark) storeMark(log, event);
    if (event.type === 'turn_end') this.recent = [];
    else if (!isMark)
      this.recent = withEvent(this.recent, event).slice(-MAX_RECENT_EVENTS);
    if (event.type !== 'delta' && event.type !== 'tool') this.publishStatus();
    this.push(event);
  }

  private noteMessage(message: Message): void {
    if (message.role === 'user') {
      const last = message.parts.at(-1);
      const text = last?.type === 'text' && last.text;
      this.dequeue(this.queued.find((one) => one.text === text));
    }
    if (message.role !== 'tool' || !message.isError) return;
    const { callId } = message;
    const asked = this.shown.has(callId);
    if (!wasRefused(message, this.session.turn, asked, this.handled)) return;
    this.mark({ type: 'refused', callId, view: this.shown.get(callId) });
  }

  private dequeue(input: Input | undefined): void {
    if (input && this.queued.includes(input))
      this.setQueued(this.queued.filter((one) => one !== input));
  }

  private setQueued(queued: Input[]): void {
    this.queued = queued;
    this.storeUnfinished();
    this.publishStatus();
  }

  private storeUnfinished(): void {
    const { log, busy } = this.session;
    const value = busy ? { queued: this.queued } : null;
    log.append({ type: 'state', key: UNFINISHED, value, lasting: true });
  }

  /** Ends a turn that a kill cut short, as an interrupt would have ended it. */
  private recover(): void {
    const { session } = this;
    const unfinished = session.log.state<{ queued: Input[] }>(UNFINISHED);
    if (!unfinished) return;
    for (const { text, attached } of unfinished.queued)
      session.record({
        role: 'user',
        parts: [...attached, { type: 'text', text }],
      });
    storeMark(session.log, {
      type: 'turn_end',
      result: emptyTurn('interrupted'),
    });
    this.storeUnfinished();
  }

  private background(): ChatStatus['background'] {
    return [...backgroundJobs(this.session)].flatMap(([id, job]) => {
      if (!this.handled.has(job)) {
        this.handled.add(job);
        void job.finished.then(() => {
          this.ended.add(job);
          this.publishStatus();
        });
      }
      return this.ended.has(job) ? [] : { id, command: job.command };
    });
  }

  private push(event: ChatEvent): void {
    this.feed.push(this.session.setup.redact(event));
  }
}

/** Leaves out what `event` supersedes, and joins the pieces of a text. */
function withEvent(
  events: SessionEvent[],
  event: SessionEvent,
): SessionEvent[] {
  switch (event.type) {
    case 'request':
    case 'request_closed':
      return events;
    case 'message': {
      const { message } = event;
      if (message.role !== 'tool') return [];
      return events.filter(
        (one) => one.type === 'tool' && one.callId !== message.callId,
      );
    }
    case 'tool': {
      const same = (one: SessionEvent): one is typeof event =>
        one.type === 'tool' && one.callId === event.callId;
      const view = event.view ?? events.find(same)?.view;
      return [...events.filter((one) => !same(one)), { ...event, view }];
    }
    case 'delta': {
      const last = events.at(-1);
      const { delta } = event;
      if (last?.type !== 'delta' || last.delta.kind !== delta.kind) break;
      if (!('text' in delta && 'text' in last.delta))
        return events.with(-1, event);
      const text = last.delta.text + delta.text;
      return events.with(-1, { ...event, delta: { ...delta, text } });
    }
  }
  return [...events, event];
}
