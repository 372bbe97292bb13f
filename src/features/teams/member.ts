import type { Session } from '../../agent/session.ts';
import type { TurnResult } from '../../protocol/event.ts';

interface Watcher {
  changed(): void;
  turnEnded(member: Member, result: TurnResult): void;
}

/** A child session that runs only while it has something to read. */
export class Member {
  state: 'idle' | 'working' | 'failed' | 'stopped' = 'idle';
  /** Its latest tool call. */
  activity = '';
  /** Its last act was to send a message, so it may be waiting for an answer. */
  asked = false;
  /** Whether this turn has had a task in hand. */
  hadTask = false;
  /** Messages and tasks that it has sent since the lead last did. */
  sent = 0;
  private readonly inbox: string[] = [];

  constructor(
    readonly name: string,
    readonly session: Session,
    private readonly watcher: Watcher,
  ) {
    session.subscribe((event) => {
      if (event.type !== 'tool') return;
      this.activity = `${event.name} ${event.title}`;
      this.asked = ['TeamMessage', 'TeamBroadcast'].includes(event.name);
      watcher.changed();
    });
  }

  get alive(): boolean {
    return this.state === 'idle' || this.state === 'working';
  }

  /** Steers the member, or wakes it. */
  tell(text: string): void {
    if (this.session.turn?.open) {
      void this.session.run(text);
      return;
    }
    this.inbox.push(text);
    this.readInbox();
  }

  private readInbox(): void {
    if (this.state !== 'idle' || this.inbox.length === 0) return;
    this.state = 'working';
    this.activity = '';
    this.asked = false;
    void this.session.run(this.inbox.splice(0).join('\n\n')).then((result) => {
      this.state = stateAfter(result);
      this.watcher.turnEnded(this, result);
      this.readInbox();
    });
  }
}

function stateAfter({ stopReason }: TurnResult): Member['state'] {
  if (stopReason === 'end_turn') return 'idle';
  return stopReason === 'interrupted' ? 'stopped' : 'failed';
}
