import type { Delta } from '../../protocol/event.ts';
import type {
  AssistantMessage,
  JsonObject,
  Message,
} from '../../protocol/message.ts';

export const APIS = ['chat', 'responses', 'anthropic'] as const;
export type Api = (typeof APIS)[number];

/** One model on one server, with everything needed to talk to it. */
export interface Endpoint {
  /** Names the row of `presets` whose quirks apply, if any does. */
  preset?: string;
  api: Api;
  baseUrl: string;
  model: string;
  /** The policy allows no route outside `baseUrl`. */
  confined?: boolean;
  apiKey?: string;
  /** Send the key as a Bearer token even where the API has its own header. */
  bearer?: boolean;
  headers?: Record<string, string>;
  stream: boolean;
  /** How long a stream that has begun may be silent before it is retried. */
  streamIdleSeconds?: number;
  /** `text` is for a server that cannot take tools in the request. */
  toolCalls?: 'native' | 'text';
  /** Overrides what the model's size suggests. */
  smallModel?: boolean;
  temperature?: number;
  topP?: number;
  maxOutputTokens?: number;
  reasoningEffort?: string;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: JsonObject;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  /** Declared in the request. */
  tools: readonly ToolSpec[];
  /** Finds any enabled tool, declared or not: a call in text may name it. */
  findTool?(name: string): ToolSpec | undefined;
  /** Calls may come in the text, though no tool is declared. */
  callsInText?: boolean;
  /** These hold where the user has set none. */
  defaults?: Pick<Endpoint, 'temperature' | 'reasoningEffort'>;
  toolChoice?: 'none' | 'required';
  /** Lowers the endpoint's output cap for this request. */
  maxOutputTokens?: number;
  /** The same for requests that share a prefix. */
  cacheKey?: string;
  signal: AbortSignal;
  onDelta?(delta: Delta): void;
  /** Tells the user of a retry or a fall-back. */
  onNotice?(text: string): void;
}

export interface Provider {
  /**
   * Streams deltas and resolves to exactly one whole message. An abort resolves
   * too, with what had arrived and `stop: 'cut'`. Otherwise it throws a
   * `ModelError`, having already retried whatever waiting can cure.
   */
  complete(request: ModelRequest): Promise<AssistantMessage>;
}

export type ModelErrorKind = 'retry' | 'overflow' | 'auth' | 'quota' | 'fatal';

interface ModelErrorDetails {
  status?: number;
  retryAfterMs?: number;
  /** The vendor's content filter, or the model itself, stopped the reply. */
  filtered?: boolean;
  /** The limit that was hit is counted by the minute. */
  perMinute?: boolean;
  /** The window, in tokens, where an overflow error states it. */
  contextWindow?: number;
}

/** Its message is written for the user, and never holds a key. */
export class ModelError extends Error {
  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly details: ModelErrorDetails = {},
  ) {
    super(message);
  }
}
