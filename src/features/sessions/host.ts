import type { Session } from '../../agent/session.ts';
import type { SessionStore } from '../../services/store/sessions.ts';

export type SessionSource =
  { kind: 'resume' | 'fork'; id: string } | { kind: 'named'; name: string };

/** What these commands need of the application. */
export interface SessionHost {
  home: string | undefined;
  store(cwd: string): SessionStore;
  /** A stored session opens with its own identity, and a new one with that of `like`. */
  open(like: Session, from?: SessionSource): Promise<Session>;
  /** The user has gone on to another session. A server keeps this one open. */
  close(session: Session): Promise<void>;
}
