import type { SessionEvent } from './event.ts';
import type { Blocker } from './identity.ts';
import type { Message } from './message.ts';
import type { Request } from './request.ts';
import type { View } from './view.ts';

/** A session as the server lists it. */
export interface ChatSummary {
  id: string;
  title: string;
  updatedAt: number;
  bot: string;
  busy: boolean;
  /** A question or an approval waits for a person. */
  waiting: boolean;
  /** In a search, the words around the first match. */
  excerpt?: string;
}

/** All of a session that is not its conversation. */
export interface ChatStatus {
  title: string;
  bot: string;
  /** Absent if the session has no bot, or its bot is gone. */
  botName?: string;
  cwd: string;
  model: string;
  provider?: string;
  mode: string;
  /** Those that the policy allows. */
  modes: readonly string[];
  busy: boolean;
  /** The slash commands that have begun and not ended. */
  running: string[];
  /** Sent in mid-turn, and not yet taken up. */
  queued: string[];
  background: { id: string; command: string }[];
  context: { tokens: number; basis: string; window: number };
  archived: boolean;
  blocker?: Blocker;
}

/** What people see of a session, and the model does not. It is stored with the session. */
export type ChatMark =
  | Extract<SessionEvent, { type: 'notice' | 'turn_end' }>
  | {
      type: 'command';
      command: string;
      text?: string;
      views?: View[];
      failed?: true;
    }
  /** A call failed because it was refused. `view` is what was not approved. */
  | { type: 'refused'; callId: string; view?: View };

export type ChatEvent =
  | SessionEvent
  | ChatMark
  | { type: 'status'; status: ChatStatus }
  /** The client must get the snapshot anew. */
  | { type: 'reset' };

export interface ChatCommand {
  name: string;
  usage?: string;
  description: string;
  chinese?: string;
}

export interface ChatSnapshot extends ChatStatus {
  id: string;
  messages: Message[];
  /** `at` messages come before each. */
  marks: { at: number; mark: ChatMark }[];
  /** What the messages do not hold yet. */
  events: SessionEvent[];
  requests: Request[];
  commands: ChatCommand[];
  /** The last event that this takes in. It is 0 for a session that can only be read. */
  cursor: number;
}

/** What a page sends over its socket: the one session that it follows, if any. */
export interface SocketRequest {
  follow?: { session: string; after: number };
}

export type SocketMessage =
  /** What the API has at this path, and below it, has changed. */
  { changed: string } | { session: string; cursor: number; event: ChatEvent };
