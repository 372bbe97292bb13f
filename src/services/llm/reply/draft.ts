import type { Delta } from '../../../protocol/event.ts';
import type {
  JsonObject,
  ReasoningPart,
  TextPart,
  Usage,
} from '../../../protocol/message.ts';
import type { ModelRequest, Timing } from '../provider.ts';
import { TextFeed } from './feed.ts';

/** A call as it stands on the wire: nothing in it can be relied on yet. */
export interface DraftCall {
  type: 'call';
  id: string;
  name: string;
  json: string;
  /** Known to have been cut off, whatever `json` looks like. */
  cut?: boolean;
  replay?: JsonObject;
}

/** The name of a call that stands for markup from which none could be read. */
export const UNREAD_CALL = 'unreadable_call';

export type DraftPart = TextPart | ReasoningPart | DraftCall;

/** A reply that is arriving, in no format's terms. It reports its own growth. */
export class Draft {
  readonly parts: DraftPart[] = [];
  readonly feed: TextFeed;
  readonly emit: (delta: Delta) => void;
  /** Unset until the server says that the reply is over. */
  ending?: 'end' | 'length';
  usage?: Usage;
  timing?: Timing;
  /** Whether the model has written anything yet. */
  hasTokens = false;
  /** The server has reported its progress through the prompt. */
  isReadingPrompt = false;

  constructor(request: ModelRequest) {
    this.emit = (delta) => request.onDelta?.(delta);
    this.feed = new TextFeed(this.emit, mayCall(request));
  }

  open<Part extends DraftPart>(part: Part): Part {
    this.parts.push(part);
    return part;
  }

  /** Adds to a part's text, or to a call's arguments. */
  append(part: DraftPart | undefined, piece: string | null | undefined): void {
    if (!part || !piece) return;
    this.hasTokens = true;
    if (part.type === 'call') {
      part.json += piece;
      this.emit({ kind: 'call', name: part.name, size: part.json.length });
      return;
    }
    part.text += piece;
    if (part.type === 'text') this.feed.push(piece);
    else this.emit({ kind: 'reasoning', text: piece });
  }
}

export function mayCall({ tools, callsInText = false }: ModelRequest): boolean {
  return tools.length > 0 || callsInText;
}

/** Arguments are meant to be JSON text, but some gateways send the object. */
export function argumentText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
