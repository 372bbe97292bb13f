import type { Choice } from './request.ts';

/** The key of a session's identity among its log's states. */
export const IDENTITY = 'identity';

/** The model server that a session's history may be sent to. */
export interface SavedServer {
  model: string;
  /** Its key in `providers`, if it has one. */
  provider?: string;
  /** Without credentials. Absent for the green folder's own server. */
  address?: string;
}

/** What a session keeps however it is opened. Its folder is where it is stored. */
export interface SessionIdentity {
  /** Absent for a session that began on the command line or in an editor. */
  bot?: string;
  /** The limit that `--tools` set. A bot can only narrow it. */
  tools?: readonly string[];
  /** The rules that `--deny` added. */
  deny?: readonly string[];
  /** The agent that `--agent` named, whose limits hold. */
  agent?: string;
  /** Absent until somebody chooses one, so that each front end's default applies. */
  mode?: string;
  server?: SavedServer;
}

/** Why a session can be read, but cannot go on. */
export interface Blocker {
  kind: 'bot' | 'provider' | 'locked' | 'folder';
  message: string;
  /** What could take the place of a bot or provider. */
  replacements: Choice[];
}
