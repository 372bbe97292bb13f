import type { JsonObject } from '../../protocol/message.ts';
import type { Concessions } from './concessions.ts';
import type { WireTurn } from './history.ts';
import type { Quirks } from './presets.ts';
import type { Api, Endpoint, ModelRequest } from './provider.ts';
import type { Draft } from './reply/draft.ts';

/** Everything that decides the body of one attempt. */
export interface Outgoing {
  endpoint: Endpoint;
  quirks: Quirks;
  concessions: Concessions;
  request: ModelRequest;
  turns: WireTurn[];
  stream: boolean;
  /** The output cap, in tokens. */
  cap?: number;
  toolsAsText?: boolean;
  /** How long a stream that has begun may be silent. */
  idleMs: number;
}

/** One piece of a streamed reply. */
export interface ServerEvent {
  event?: string | null;
  data: JsonObject;
}

/** Fills in a draft from what the server sends. */
export interface ReplyReader {
  event(event: object): void;
  /** Takes a reply that was not streamed; false if `body` is no such thing. */
  whole(body: object): boolean;
}

/**
 * One wire format. Each takes its types and its stream decoder from the
 * vendor's SDK but leaves out the SDK's client, which is slow to load and sends
 * headers from the environment to any host.
 */
export interface Wire {
  /** The path to post to, given that of the base URL. */
  path(base: string): string;
  headers?: Record<string, string>;
  /** Carries the key. Without one, the key is a Bearer token. */
  keyHeader?: string;
  /** For a format that demands an output cap. */
  defaultCap?: number;
  body(outgoing: Outgoing): object;
  /** Passes over keep-alives, and throws a `SyntaxError` at damaged JSON. */
  decode(body: AsyncIterable<Uint8Array>): AsyncIterable<ServerEvent>;
  reader(draft: Draft): ReplyReader;
}

export const WIRES: Record<Api, () => Promise<{ wire: Wire }>> = {
  chat: () => import('./chat/wire.ts'),
  responses: () => import('./responses/wire.ts'),
  anthropic: () => import('./anthropic/wire.ts'),
};

/** A failure in the server's own words, before it is classified. */
export class Refusal extends Error {
  constructor(
    readonly body: string | JsonObject,
    /** Absent when the failure came inside a 200. */
    readonly response?: Response,
  ) {
    super(typeof body === 'string' ? body : JSON.stringify(body));
  }
}
