/**
 * Counts a task's cost between the agent and the server, so that every agent
 * is measured alike, and ends the task when its budget is spent.
 */
import { Stream } from '@anthropic-ai/sdk/streaming';
import type { HttpClient } from '../../src/platform/http.ts';
import { parseJson } from '../../src/protocol/json.ts';

/** One reply's tokens, as the server counted them. */
export interface Tokens {
  /** The cached ones included. */
  input: number;
  cached: number;
  output: number;
}

export interface Limits {
  budget: number;
  maxReplies: number;
}

export interface Upstream {
  baseUrl: string;
  http: HttpClient;
  /** The llama.cpp slot to use, so that no other task disturbs its cache. */
  slot?: number;
}

/** The fields in which the three APIs and llama.cpp report tokens. */
interface Counted {
  timings?: { cache_n: number; prompt_n: number; predicted_n: number };
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    input_tokens?: number;
    output_tokens?: number;
    cache_read_input_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number };
    input_tokens_details?: { cached_tokens?: number };
  };
  message?: Counted;
  response?: Counted;
}

const SPENT = JSON.stringify({
  error: { type: 'invalid_request_error', message: 'The budget is spent.' },
});

/** A CPU writes a token in about the time in which it reads three. */
export function costOf(replies: readonly Tokens[]): number {
  return replies.reduce(
    (sum, { input, cached, output }) => sum + input - cached + 3 * output,
    0,
  );
}

export class Meter {
  readonly baseUrl: string;
  replies: Tokens[] = [];
  /** Why the server could not be reached in this task, if it could not. */
  outage?: unknown;
  private controller = new AbortController();
  private readonly server: Bun.Server<undefined>;

  constructor(
    private readonly upstream: Upstream,
    private readonly limits: Limits,
  ) {
    this.server = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      idleTimeout: 0,
      fetch: (request) =>
        this.forward(request).catch((error) => {
          if (!request.signal.aborted) this.outage = error;
          return refusal();
        }),
    });
    const { pathname, search } = new URL(upstream.baseUrl);
    this.baseUrl = new URL(pathname + search, this.server.url).href;
  }

  /** Starts a task. The signal aborts when that task has used up its limits. */
  start(): AbortSignal {
    this.replies = [];
    this.outage = undefined;
    this.controller = new AbortController();
    return this.controller.signal;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.server.stop(true);
  }

  private async forward(request: Request): Promise<Response> {
    const { baseUrl, http, slot } = this.upstream;
    const { method, headers, signal } = request;
    const { pathname, search } = new URL(request.url);
    const url = new URL(pathname + search, baseUrl);
    for (const name of ['host', 'content-length']) headers.delete(name);
    if (method !== 'POST') return decoded(await http.fetch(url, { headers }));
    if (this.replies.length >= this.limits.maxReplies) this.controller.abort();
    if (this.controller.signal.aborted) return refusal();

    const body = JSON.stringify({
      ...((await request.json()) as object),
      ...(slot !== undefined && { id_slot: slot, timings_per_token: true }),
    });
    const response = decoded(
      await http.fetch(url, { method, headers, body, signal }),
    );
    if (!response.ok) return response;
    const tokens = { input: 0, cached: 0, output: 0 };
    this.replies.push(tokens);
    if (response.headers.get('content-type')?.includes('event-stream'))
      return new Response(this.relay(response, tokens), response);
    const text = await response.text();
    return this.count(text, tokens) ? new Response(text, response) : refusal();
  }

  private async *relay(
    response: Response,
    tokens: Tokens,
  ): AsyncGenerator<string> {
    try {
      for await (const { event, data } of Stream.rawEvents(response)) {
        const affordable = this.count(data, tokens);
        if (!affordable) return yield `data: ${SPENT}\n\n`;
        yield `${event ? `event: ${event}\n` : ''}data: ${data}\n\n`;
      }
    } catch {
      // The agent has hung up, or will see for itself that the reply broke off.
    }
  }

  /** False once the budget is spent. */
  private count(json: string, tokens: Tokens): boolean {
    Object.assign(tokens, tokensIn(Object(parseJson(json))));
    if (costOf(this.replies) > this.limits.budget) this.controller.abort();
    return !this.controller.signal.aborted;
  }
}

function tokensIn(event: Counted): Partial<Tokens> {
  const { timings, usage } = event.response ?? event.message ?? event;
  if (timings) {
    const { cache_n: cached, prompt_n, predicted_n: output } = timings;
    return { input: cached + prompt_n, cached, output };
  }
  if (!usage) return {};
  const output = usage.completion_tokens ?? usage.output_tokens ?? 0;
  const input = usage.prompt_tokens ?? usage.input_tokens;
  if (input === undefined) return { output };
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  // Anthropic alone leaves the cached tokens out of the input.
  const apart = usage.cache_read_input_tokens ?? 0;
  const cached = details?.cached_tokens ?? apart;
  return { input: input + apart, cached, output };
}

/** `fetch` has unpacked the body, so these headers no longer describe it. */
function decoded(response: Response): Response {
  const headers = new Headers(response.headers);
  for (const name of ['content-encoding', 'content-length'])
    headers.delete(name);
  return new Response(response.body, { status: response.status, headers });
}

function refusal(): Response {
  return new Response(SPENT, {
    status: 400,
    headers: { 'content-type': 'application/json' },
  });
}
