import { NetworkError } from '../../platform/http/errors.ts';
import type { HttpClient } from '../../platform/http.ts';
import {
  type AssistantMessage,
  callsOf,
  type JsonObject,
  note,
  type Origin,
} from '../../protocol/message.ts';
import {
  type Concessions,
  concede,
  SMALLEST_USEFUL_CAP,
  stopStreaming,
} from './concessions.ts';
import { classify, complaintOf, roomForReply } from './errors.ts';
import { exchange, urlOf } from './exchange.ts';
import { toTurns } from './history.ts';
import { DEFAULT_IDLE_SECONDS, StallError } from './idle-timeout.ts';
import { quirksOf } from './presets.ts';
import { type Endpoint, ModelError, type ModelRequest } from './provider.ts';
import { Draft } from './reply/draft.ts';
import { finish } from './reply/finish.ts';
import { portableSchema } from './schema.ts';
import { withToolsAsText } from './text-tools.ts';
import { type Outgoing, Refusal, type Wire } from './wire.ts';

export interface ModelConnection {
  endpoint: Endpoint;
  http: HttpClient;
  wire: Wire;
  concessions: Concessions;
  /** The tools' schemas as they are sent, so that each is converted once. */
  schemas: WeakMap<JsonObject, JsonObject>;
  /** Sees the body of each attempt, just before it is sent. */
  beforeSend?(body: object): Promise<void>;
}

/** What the attempts at one request have come to so far. */
interface Attempts {
  retries: number;
  /** Streams that closed in good order, but before the reply's end. */
  unfinished: number;
  /** Streams that fell silent. Each doubles the patience with the next. */
  stalls: number;
  /** The output cap that the window, or the balance, still allows. */
  room?: number;
}

const MAX_RETRIES = 5;
const MAX_STALLS = 2;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 5 * 60_000;

/** Makes attempts until one gives a reply or a failure that no retry can fix. */
export async function complete(
  connection: ModelConnection,
  request: ModelRequest,
): Promise<AssistantMessage> {
  const { endpoint } = connection;
  const attempts: Attempts = { retries: 0, unfinished: 0, stalls: 0 };
  for (;;) {
    const outgoing = prepare(connection, request, attempts);
    const draft = new Draft(request);
    let failure: unknown;
    try {
      await exchange(connection, outgoing, draft);
    } catch (error) {
      failure = error;
    }
    const message = await finish(draft, request, originOf(endpoint));
    if (draft.timing) request.onTiming?.(draft.timing);
    if (request.signal.aborted) return { ...message, stop: 'cut' };
    if (!failure && draft.ending) return message;

    const error = toModelError(failure, connection);
    // A model that is told of its broken call can write a smaller one.
    if (error.kind === 'retry' && callsOf(message).length > 0) {
      return { ...message, stop: 'cut' };
    }
    if (failure instanceof StallError && ++attempts.stalls > MAX_STALLS)
      throw error;
    if (draft.parts.length > 0) request.onDelta?.({ kind: 'restart' });
    const change = adapt(failure, error, outgoing, attempts);
    if (change) request.onNotice?.(change);
    else await waitToRetry(error, request, ++attempts.retries);
  }
}

function originOf({ api, baseUrl, model, origin }: Endpoint): Origin {
  return { api, host: origin ?? new URL(baseUrl).host, model };
}

function prepare(
  { endpoint, wire, concessions, schemas }: ModelConnection,
  given: ModelRequest,
  { room, stalls }: Attempts,
): Outgoing {
  const quirks = quirksOf(endpoint);
  const request = quirks.local ? withProjectAfterTools(given) : given;
  const usual =
    endpoint.maxOutputTokens ?? quirks.defaultCap ?? wire.defaultCap;
  const caps = [usual, request.maxOutputTokens, concessions.cap, room].filter(
    (cap) => cap !== undefined,
  );
  const { temperature, reasoningEffort } = request.defaults ?? {};
  // Other servers may refuse an effort for a model that cannot think.
  const takesEffort = quirks.effortStyle === 'template' || request.ollama;
  const effort = takesEffort ? reasoningEffort : undefined;
  const wanted = endpoint.reasoningEffort ?? effort;
  const idleSeconds = endpoint.streamIdleSeconds ?? DEFAULT_IDLE_SECONDS;
  const outgoing = {
    endpoint: {
      ...endpoint,
      temperature: endpoint.temperature ?? temperature,
      reasoningEffort: wanted && (concessions.effort ?? wanted),
    },
    quirks,
    concessions,
    request,
    turns: toTurns(request.messages, originOf(endpoint), concessions),
    stream: endpoint.stream && !concessions.noStream,
    cap: caps.length > 0 ? Math.min(...caps) : undefined,
    idleMs: idleSeconds * 1000 * 2 ** stalls,
  };
  const asText = endpoint.toolCalls === 'text' || concessions.noTools;
  if (asText) return withToolsAsText(outgoing);
  const tools = request.tools.map((tool) => ({
    ...tool,
    parameters: schemas.getOrInsertComputed(tool.parameters, portableSchema),
  }));
  return { ...outgoing, request: { ...request, tools } };
}

/**
 * A chat template puts the tools after the system prompt. Were the project's
 * part left there, a local server would read the tools anew in each project.
 */
function withProjectAfterTools(request: ModelRequest): ModelRequest {
  const { system, projectPrompt, messages } = request;
  const ending = `\n\n${projectPrompt}`;
  if (!projectPrompt || !system.includes(ending)) return request;
  return {
    ...request,
    system: system.replace(ending, ''),
    messages: [{ role: 'user', parts: [note(projectPrompt)] }, ...messages],
  };
}

/** With no `failure`, the reply just stopped short. */
function toModelError(
  failure: unknown,
  { endpoint, wire }: ModelConnection,
): ModelError {
  const url = urlOf(endpoint, wire);
  if (failure instanceof ModelError) return failure;
  if (failure instanceof Refusal) return classify(failure, endpoint, url);
  if (failure instanceof StallError) {
    return new ModelError(
      'retry',
      `The reply from ${url.host} stopped for ${failure.seconds} s.`,
    );
  }
  if (failure instanceof NetworkError) {
    const kind = failure.fault === 'dropped' ? 'retry' : 'fatal';
    return new ModelError(kind, failure.message);
  }
  return failure
    ? new ModelError('fatal', `Cannot read ${url.host}'s reply: ${failure}`)
    : new ModelError('retry', `The reply from ${url.host} broke off.`);
}

/** Changes the next attempt, if a change could fix this failure, and says how. */
function adapt(
  failure: unknown,
  error: ModelError,
  sent: Outgoing,
  attempts: Attempts,
): string | undefined {
  if (!failure)
    return ++attempts.unfinished > 2 ? stopStreaming(sent) : undefined;
  if (!(failure instanceof Refusal)) return undefined;
  const complaint = complaintOf(failure);
  if (error.kind === 'overflow' || error.kind === 'quota') {
    const room = roomForReply(complaint) ?? 0;
    // Where no cap was sent, the server has counted its own.
    const helps = room >= SMALLEST_USEFUL_CAP && room < (sent.cap ?? Infinity);
    if (!helps) return undefined;
    attempts.room = room;
    return error.kind === 'quota'
      ? `The balance pays for a reply of only ${room} tokens.`
      : `The context window has room for a reply of only ${room} tokens.`;
  }
  const unsupported = error.kind === 'retry' && /support/i.test(complaint);
  if (error.kind !== 'fatal' && !unsupported) return undefined;
  return concede(complaint, sent);
}

/** Throws `error` if waiting will not help. An abort ends the wait. */
async function waitToRetry(
  error: ModelError,
  { signal, onNotice }: ModelRequest,
  retry: number,
): Promise<void> {
  if (error.kind !== 'retry' || retry > MAX_RETRIES) throw error;
  // The steeper growth makes the retries outlast a minute.
  const growth = error.details.perMinute ? 3.3 : 2;
  const backoff =
    FIRST_WAIT_MS * growth ** (retry - 1) * (1 - Math.random() / 4);
  const wait = error.details.retryAfterMs ?? backoff;
  if (wait > LONGEST_WAIT_MS) {
    const advice = `Try again in ${Math.ceil(wait / 60_000)} minutes.`;
    throw new ModelError('quota', `${error.message} ${advice}`, error.details);
  }
  const seconds = (wait / 1000).toFixed(1);
  onNotice?.(
    `${error.message} (retry ${retry} of ${MAX_RETRIES} in ${seconds} s)`,
  );
  const { setTimeout } = await import('node:timers/promises');
  await setTimeout(wait, undefined, { signal }).catch(() => {});
}
