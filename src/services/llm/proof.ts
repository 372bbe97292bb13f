import type { HttpClient } from '../../platform/http.ts';
import { type AssistantMessage, callsOf } from '../../protocol/message.ts';
import { TOOLS_AS_TEXT } from './concessions.ts';
import { createModel } from './index.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model } from './model.ts';
import {
  type Endpoint,
  ModelError,
  type Timing,
  type ToolSpec,
} from './provider.ts';
import { describeSpeed } from './speed.ts';

interface Proof {
  /** The way in which the model called a tool, if it did in any. */
  toolCalls?: 'native' | 'text';
  /** As the server states it. */
  window?: number;
  /** In words, where the server gives its timings. */
  speed?: string;
}

export interface ProofOptions {
  signal: AbortSignal;
  onNotice?(text: string): void;
  onTiming?(timing: Timing): void;
}

export const NO_TOOL_CALL =
  'The model replies, but called no tool, natively or in text. Choose a model that is trained for tool use.';
const SMALLEST_ROOMY_WINDOW = 16_000;
const PING: ToolSpec = {
  name: 'ping',
  description: 'Checks the connection.',
  parameters: {
    type: 'object',
    properties: { word: { type: 'string' } },
    required: ['word'],
  },
};
const WIDER: Readonly<Record<string, string>> = {
  ollama:
    'Through /v1, Ollama often defaults to 4k and drops the rest silently. Restart it with OLLAMA_CONTEXT_LENGTH=64000.',
  llamacpp: 'Restart llama-server with -c 65536.',
  lmstudio: 'Load the model again with a greater context length.',
  vllm: 'Restart vLLM with a greater --max-model-len.',
};

/** Tries a model for real. Throws a `ModelError` if it does not reply. */
export async function prove(
  endpoint: Endpoint,
  http: HttpClient,
  given: ProofOptions,
): Promise<Proof> {
  let speed: string | undefined;
  const watch: ProofOptions = {
    ...given,
    onTiming(timing) {
      speed ??= describeSpeed(timing);
    },
  };
  let toolCalls = await tryCall(endpoint, http, watch);
  if (!toolCalls && endpoint.toolCalls !== 'text') {
    toolCalls = await tryCall({ ...endpoint, toolCalls: 'text' }, http, watch);
  }
  // Last, since some servers know it only once the model is loaded.
  const window = await createModel(endpoint, http).askWindow?.(watch.signal);
  return { toolCalls, window, ...(speed && { speed }) };
}

/** Tries the green folder's own model. Throws if it does not reply. */
export async function proveLocal(
  { name, provider, local }: Model,
  signal: AbortSignal,
): Promise<{ speed?: string; warnings: readonly string[] }> {
  let speed: string | undefined;
  const text = `Go on counting: ${Array.from({ length: 24 }, (_, n) => n + 1).join(', ')},`;
  await provider.complete({
    system: uncachedSystem(),
    messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
    tools: [],
    maxOutputTokens: 16,
    signal,
    onTiming(timing) {
      speed = describeSpeed(timing);
    },
  });
  if (signal.aborted) throw new Error(`${name} did not reply in time.`);
  return { speed, warnings: local?.warnings() ?? [] };
}

/** It begins anew each time, since a cached prompt would say nothing of the speed. */
function uncachedSystem(): string {
  return `Test ${Date.now() % 100_000}. You are testing a connection. Be brief.`;
}

/** What is wrong with the window, and how to widen it. */
export function windowWarning(
  window: number | undefined,
  preset = '',
): string | undefined {
  if (!window) {
    return `The server does not state its context window, so ${DEFAULT_CONTEXT_WINDOW} tokens are assumed. If it is smaller, set "contextWindow".`;
  }
  if (window >= SMALLEST_ROOMY_WINDOW) return undefined;
  const advice =
    WIDER[preset] ??
    'Raise it on the server; for Ollama, with OLLAMA_CONTEXT_LENGTH=64000.';
  return `The context window is only ${window} tokens.\n${advice}`;
}

async function tryCall(
  endpoint: Endpoint,
  http: HttpClient,
  { signal, onNotice, onTiming }: ProofOptions,
): Promise<Proof['toolCalls']> {
  let way = endpoint.toolCalls ?? 'native';
  const text = 'Call the tool ping with the word "hello".';
  const reply = await createModel(endpoint, http).provider.complete({
    system: uncachedSystem(),
    messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
    tools: [PING],
    findTool: (name) => (name === PING.name ? PING : undefined),
    maxOutputTokens: 2048,
    signal,
    onTiming,
    onNotice(notice) {
      if (notice === TOOLS_AS_TEXT) way = 'text';
      onNotice?.(notice);
    },
  });
  signal.throwIfAborted();
  if (reply.parts.length === 0 && way === 'text') {
    throw new ModelError('fatal', 'The model sent an empty reply.');
  }
  return pinged(reply) ? way : undefined;
}

function pinged(reply: AssistantMessage): boolean {
  return callsOf(reply).some(({ name, fault }) => name === PING.name && !fault);
}
