import { NetworkError } from '../../platform/http/errors.ts';
import type { HttpClient } from '../../platform/http.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import type { JsonObject } from '../../protocol/message.ts';
import { baseOf } from './address.ts';
import type { ModelConnection } from './complete.ts';
import { addressAdvice } from './errors.ts';
import { IdleTimeout } from './idle-timeout.ts';
import { toJson } from './json.ts';
import { quirksOf } from './presets.ts';
import { type Endpoint, ModelError } from './provider.ts';
import type { Draft } from './reply/draft.ts';
import { type Outgoing, Refusal, type Wire } from './wire.ts';

/** Some gateways hold the connection open after these. */
const LAST_EVENTS: unknown[] = [
  'message_stop',
  'response.completed',
  'response.incomplete',
];

export function urlOf(endpoint: Endpoint, wire: Wire): URL {
  const url = baseOf(endpoint);
  url.pathname = wire.path(url.pathname.replace(/\/+$/, ''));
  return url;
}

/** Sends one request, and reads as much of the reply as comes into `draft`. */
export async function exchange(
  { http, wire, beforeSend }: ModelConnection,
  outgoing: Outgoing,
  draft: Draft,
): Promise<void> {
  const { endpoint, request, concessions } = outgoing;
  const url = urlOf(endpoint, wire);
  const body = Object.fromEntries(
    Object.entries(wire.body(outgoing)).filter(
      ([name]) => !concessions.omittedFields.has(name),
    ),
  );
  request.onDelta?.({ kind: 'waiting' });
  if (endpoint.preset === 'llamacpp') await checkTemplate(http, outgoing);
  await beforeSend?.(body);
  using idle = new IdleTimeout(draft, outgoing.idleMs);
  const signal = AbortSignal.any([request.signal, idle.signal]);
  const response = await http.fetch(url, {
    method: 'POST',
    headers: headersOf(wire, endpoint),
    body: toJson(body),
    keepalive: !concessions.noKeepAlive,
    signal,
  });
  if (!response.ok) {
    throw new Refusal(await response.text().catch(() => ''), response);
  }
  if (response.headers.get('server') === 'llama.cpp') {
    concessions.noKeepAlive = true;
    await checkTemplate(http, outgoing, response);
  }
  try {
    const isReply = await read(response, { wire, draft, idle, signal });
    idle.signal.throwIfAborted();
    if (isReply) return;
  } catch (error) {
    // Reading on past a damaged event would leave a hole in the reply.
    if (error instanceof SyntaxError) return;
    // A broken connection is the one failure here that carries a code.
    const isBroken = error instanceof Error && 'code' in error;
    if (!isBroken && !idle.signal.aborted) throw error;
    if (draft.ending) return;
    idle.signal.throwIfAborted();
    throw new NetworkError('dropped', `${url.host} closed the connection.`);
  }
  throw new ModelError(
    'fatal',
    `${url.origin}${url.pathname} answered, but not as a model does. ${addressAdvice(endpoint)}`,
  );
}

/** llama.cpp takes tools for any model, and drops what its template has no place for. */
async function checkTemplate(
  http: HttpClient,
  { endpoint, request, concessions }: Outgoing,
  begun?: Response,
): Promise<void> {
  if (concessions.templateChecked || request.tools.length === 0) return;
  const { templateDropsTools } = await import('./catalog.ts');
  if (await templateDropsTools(endpoint, http, request.signal)) {
    await begun?.body?.cancel();
    throw new Refusal('The chat template does not support tools.');
  }
  concessions.templateChecked = !request.signal.aborted;
}

export function headersOf(wire: Wire, endpoint: Endpoint): Headers {
  const headers = new Headers({
    'content-type': 'application/json',
    'user-agent': 'minicode',
    ...wire.headers,
  });
  const key = endpoint.apiKey?.trim();
  const keyHeader =
    !endpoint.bearer && (wire.keyHeader ?? quirksOf(endpoint).keyHeader);
  try {
    if (key && keyHeader) headers.set(keyHeader, key);
    else if (key) headers.set('authorization', `Bearer ${key}`);
    for (const [name, value] of Object.entries(endpoint.headers ?? {})) {
      headers.set(name, value);
    }
  } catch {
    // The runtime's own message would quote the key.
    throw new ModelError(
      'auth',
      'The API key or a configured header holds a character that HTTP does not allow, such as a line break.',
    );
  }
  return headers;
}

interface ReadContext {
  wire: Wire;
  draft: Draft;
  idle: IdleTimeout;
  signal: AbortSignal;
}

/** Goes by what came, since gateways ignore `stream`. False if it is no reply. */
async function read(
  response: Response,
  reading: ReadContext,
): Promise<boolean> {
  if (/event-stream|ndjson/.test(response.headers.get('content-type') ?? ''))
    return readEvents(response, reading);
  const text = await response.text();
  if (/^\s*(data|event)?:/.test(text))
    return readEvents(new Response(text), reading);
  const body = parseJson(text);
  // Nothing at all, or half of some JSON, is a reply that broke off.
  if (!isObject(body)) return /^\s*(\{|$)/.test(text);
  if (isFailure(body)) throw new Refusal(body);
  return reading.wire.reader(reading.draft).whole(body);
}

async function readEvents(
  { body }: Response,
  { wire, draft, idle, signal }: ReadContext,
): Promise<true> {
  if (!body) return true;
  const reader = wire.reader(draft);
  for await (const { event, data } of wire.decode(idle.watch(body))) {
    // Events that have already arrived outlast an abort.
    if (signal.aborted) break;
    if (event === 'error' || isFailure(data)) throw new Refusal(data);
    data.type ??= event;
    reader.event(data);
    idle.sawEvent();
    if (LAST_EVENTS.includes(data.type)) break;
  }
  return true;
}

function isFailure({ error, type, base_resp }: JsonObject): boolean {
  const code = isObject(base_resp) && base_resp.status_code;
  return Boolean(error || type === 'error' || code);
}
