import { basename } from 'node:path';
import type { Session } from '../../agent/session.ts';
import type { SessionEvent } from '../../protocol/event.ts';
import type { Config } from '../../services/config/index.ts';
import type { Look } from './look.ts';
import { alertCodes } from './screen/codes.ts';
import type { Display } from './screen/display.ts';
import { oneLine } from './text.ts';

/** After this long, the user may well have turned to another window. */
const LONG_TURN_MS = 10_000;

/** Calls the user back, by the bell, a notification and the window's title. */
export class Attention {
  /** When the turn began, or the user last answered in it. */
  private since = 0;
  /** How the last long turn ended, until the user is back. */
  private outcome = '';
  private readonly isWanted: boolean;

  constructor(
    private readonly display: Display,
    private readonly look: Look,
    private readonly config: Config,
  ) {
    this.isWanted = config.get((all) => all.notify) ?? true;
  }

  apply(event: SessionEvent, session: Session): void {
    if (event.type === 'turn_start' || event.type === 'request_closed') {
      this.since = performance.now();
      this.outcome = '';
    } else if (event.type === 'request') {
      // A picker that the user has just opened belongs to no turn.
      if (session.busy && session.requests.pending.length === 1)
        this.call('Needs your answer', session);
    } else if (event.type === 'turn_end') {
      const { stopReason } = event.result;
      const isLong = performance.now() - this.since >= LONG_TURN_MS;
      if (isLong && stopReason !== 'interrupted') {
        this.outcome = stopReason === 'end_turn' ? 'Finished' : 'Stopped early';
        this.call(this.outcome, session);
      }
    } else return;
    this.showTitle(session);
  }

  /** A key shows that the user is back. */
  noteKey(session: Session): void {
    if (!this.outcome) return;
    this.outcome = '';
    this.showTitle(session);
  }

  showTitle(session: Session): void {
    if (!this.isWanted) return;
    const waits = session.requests.pending.length > 0;
    const working = waits ? 'Needs your answer' : 'Working';
    const state = session.busy ? working : this.outcome;
    const name = nameOf(session);
    this.display.title = state ? `${this.look.t(state)} · ${name}` : name;
  }

  /** A desktop keeps its notifications, so they hold nothing of the conversation. */
  private call(state: string, session: Session): void {
    if (!this.isWanted) return;
    const { env } = this.config;
    this.display.send(alertCodes(nameOf(session), this.look.t(state), env));
  }
}

function nameOf({ cwd }: Session): string {
  return `minicode: ${oneLine(basename(cwd))}`;
}
