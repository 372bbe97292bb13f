import type { Session } from '../../agent/session.ts';
import type { SessionStore } from '../../services/store/sessions.ts';

export type Source =
  { kind: 'resume' | 'fork'; id: string } | { kind: 'named'; name: string };

/** What these commands need of the application. */
export interface SessionHost {
  home: string | undefined;
  store(cwd: string): SessionStore;
  /** Opens a session with the options of `like`: a new one, without `from`. */
  open(like: Session, from?: Source): Promise<Session>;
  close(session: Session): Promise<void>;
}
