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
  /** Names the server in replies, where its address changes with each start. */
  origin?: string;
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
  /** In tokens, where the user has set it. */
  contextWindow?: number;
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
  /** The part of `system` that differs between projects. */
  projectPrompt?: string;
  messages: readonly Message[];
  /** Declared in the request. */
  tools: readonly ToolSpec[];
  /** Finds any enabled tool, declared or not: a call in text may name it. */
  findTool?(name: string): ToolSpec | undefined;
  /** Calls may come in the text, though no tool is declared. */
  callsInText?: boolean;
  /** These hold where the user has set none. */
  defaults?: Pick<Endpoint, 'temperature' | 'reasoningEffort'>;
  /** Lowers the endpoint's output cap for this request. */
  maxOutputTokens?: number;
  /** The same for requests that share a prefix. */
  cacheKey?: string;
  /** Where the green folder's model may store what it has computed. */
  stateFolders?: StateFolders;
  /** The green folder's model only gets ready for this request, and writes no reply. */
  warmUp?: boolean;
  /** Added by Ollama's provider: the window to load, and the model's stop sequences. */
  ollama?: { window?: number; stops: readonly string[] };
  signal: AbortSignal;
  onDelta?(delta: Delta): void;
  /** Called if the server says how long it took. */
  onTiming?(timing: Timing): void;
  /** Tells the user of a retry or a fall-back. */
  onNotice?(text: string): void;
}

export interface StateFolders {
  /** For the start of the prompt that all projects share. */
  shared: string;
  /** For the prompt up to the end of the project's instructions. */
  project?: string;
  /** For the whole conversation. */
  session?: string;
}

/** A local server's own account of one reply. */
export interface Timing {
  readTokens: number;
  readMs: number;
  writtenTokens: number;
  writtenMs: number;
}

export interface Provider {
  /**
   * Streams deltas and resolves to exactly one whole message. An abort resolves
   * too, with what had arrived and `stop: 'cut'`. Otherwise it throws a
   * `ModelError`, having already retried whatever waiting can fix.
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
