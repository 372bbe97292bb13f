import type { SessionEvent } from '../../../protocol/event.ts';
import type { Message } from '../../../protocol/message.ts';
import type { Request } from '../../../protocol/request.ts';
import type { View } from '../../../protocol/view.ts';

export interface SessionSummary {
  id: string;
  title?: string;
  busy: boolean;
}

export interface Command {
  name: string;
  usage?: string;
  description: string;
  chinese?: string;
}

export interface SessionStatus {
  title?: string;
  cwd: string;
  model: string;
  mode: string;
  context: { tokens: number; basis: string; window: number };
  commands: Command[];
}

export interface Snapshot extends SessionStatus {
  busy: boolean;
  messages: Message[];
  /** Those since the last message. */
  events: SessionEvent[];
  requests: Request[];
  cursor: number;
}

export interface CommandResult {
  text?: string;
  views?: View[];
  sessionId?: string;
}

export interface Attachment {
  name: string;
  mediaType: string;
  /** Base64. */
  data: string;
}
