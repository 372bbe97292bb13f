import type { Session } from '../../agent/session.ts';
import type { App } from '../../app/app.ts';
import type { Bot } from '../../protocol/bot.ts';
import type { SessionEvent } from '../../protocol/event.ts';
import type { SessionStore } from '../../services/store/sessions.ts';
import { Feed } from './feed.ts';

const MAX_RECENT_EVENTS = 1000;

/** An open session, and what its clients need to follow it. */
export class Served {
  readonly feed = new Feed();
  /** What the messages do not hold yet, for a client that joins in mid-turn. */
  recent: SessionEvent[] = [];
  usedAt = Date.now();
  /** Prompts that are being prepared, and slash commands that are running. */
  calls = 0;

  constructor(
    readonly session: Session,
    readonly app: App,
    readonly bot: Bot,
    /** The stored session that it resumed, of which it may be a fork. */
    readonly askedId?: string,
  ) {
    session.subscribe((event) => {
      this.usedAt = Date.now();
      this.recent = withEvent(this.recent, event).slice(-MAX_RECENT_EVENTS);
      this.feed.push(session.setup.redact(event));
    });
  }

  get store(): SessionStore {
    return this.app.sessionStore(this.session.cwd);
  }

  get title(): string {
    const { id } = this.session;
    return (
      this.store.liveLog(id)?.labels.title ??
      this.store.list().find((one) => one.id === id)?.title ??
      ''
    );
  }

  get idle(): boolean {
    const { busy, requests } = this.session;
    const waiting = this.calls + requests.pending.length;
    return !busy && waiting === 0 && !this.feed.watched;
  }

  interrupt(): void {
    this.session.interrupt();
    this.session.requests.dismissAll();
  }

  /** The conversation was rewritten, so clients must fetch it anew. */
  reset(): void {
    this.recent = [];
    this.feed.push({ type: 'reset' });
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
