import type { HttpClient } from '../../platform/http.ts';
import { type AssistantMessage, callsOf } from '../../protocol/message.ts';
import { askWindow } from './catalog.ts';
import { TOOLS_AS_TEXT } from './concessions.ts';
import { createProvider } from './index.ts';
import { DEFAULT_CONTEXT_WINDOW } from './model.ts';
import { type Endpoint, ModelError, type ToolSpec } from './provider.ts';

interface Proof {
  /** The way in which the model called a tool, if it did in any. */
  toolCalls?: 'native' | 'text';
  /** As the server states it. */
  window?: number;
}

export interface Watch {
  signal: AbortSignal;
  onNotice?(text: string): void;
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
    'Ollama often defaults to 4k and drops the rest silently. Restart it with OLLAMA_CONTEXT_LENGTH=64000.',
  llamacpp: 'Restart llama-server with -c 65536.',
  lmstudio: 'Load the model again with a greater context length.',
  vllm: 'Restart vLLM with a greater --max-model-len.',
};

/** Tries a model for real. Throws a `ModelError` if it does not reply. */
export async function prove(
  endpoint: Endpoint,
  http: HttpClient,
  watch: Watch,
): Promise<Proof> {
  let toolCalls = await tryCall(endpoint, http, watch);
  if (!toolCalls && endpoint.toolCalls !== 'text') {
    toolCalls = await tryCall({ ...endpoint, toolCalls: 'text' }, http, watch);
  }
  // Last, since Ollama and LM Studio know it only once the model is loaded.
  return { toolCalls, window: await askWindow(endpoint, http, watch.signal) };
}

/** What is wrong with the window, and the cure. */
export function windowWarning(
  window: number | undefined,
  preset = '',
): string | undefined {
  if (!window) {
    return `The server does not state its context window, so ${DEFAULT_CONTEXT_WINDOW} tokens are assumed. If it is smaller, set "contextWindow".`;
  }
  if (window >= SMALLEST_ROOMY_WINDOW) return undefined;
  const cure =
    WIDER[preset] ??
    'Raise it on the server; for Ollama, with OLLAMA_CONTEXT_LENGTH=64000.';
  return `The context window is only ${window} tokens.\n${cure}`;
}

async function tryCall(
  endpoint: Endpoint,
  http: HttpClient,
  { signal, onNotice }: Watch,
): Promise<Proof['toolCalls']> {
  let way = endpoint.toolCalls ?? 'native';
  const text = 'Call the tool ping with the word "hello".';
  const reply = await createProvider(endpoint, http).complete({
    system: 'You are testing a connection. Be brief.',
    messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
    tools: [PING],
    findTool: (name) => (name === PING.name ? PING : undefined),
    maxOutputTokens: 2048,
    signal,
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
