import { NetworkError } from '../../platform/http/errors.ts';
import type { HttpClient } from '../../platform/http.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import type { JsonObject } from '../../protocol/message.ts';
import { addressAdvice } from './errors.ts';
import { toJson } from './json.ts';
import { quirksOf } from './presets.ts';
import { type Endpoint, ModelError } from './provider.ts';
import type { Draft } from './reply/draft.ts';
import { type Outgoing, type Reader, Refusal, type Wire } from './wire.ts';

/** Some gateways hold the connection open after these. */
const LAST_EVENTS: unknown[] = [
  'message_stop',
  'response.completed',
  'response.incomplete',
];

export function urlOf(endpoint: Endpoint, wire: Wire): URL {
  const url = new URL(endpoint.baseUrl);
  let base = url.pathname.replace(/\/+$/, '');
  // Azure's portal shows the resource's address without the API's path.
  if (endpoint.preset === 'azure' && /^(\/openai)?$/.test(base)) {
    base = '/openai/v1';
  }
  url.pathname = wire.path(base);
  return url;
}

/** Sends one request, and reads as much of the reply as comes into `draft`. */
export async function exchange(
  http: HttpClient,
  wire: Wire,
  outgoing: Outgoing,
  draft: Draft,
): Promise<void> {
  const { endpoint, request, concessions } = outgoing;
  const url = urlOf(endpoint, wire);
  const fields = Object.entries(wire.body(outgoing)).filter(
    ([name]) => !concessions.omittedFields.has(name),
  );
  request.onDelta?.({ kind: 'waiting' });
  if (endpoint.preset === 'llamacpp') await checkTemplate(http, outgoing);
  const response = await http.fetch(url, {
    method: 'POST',
    headers: headersOf(wire, endpoint),
    body: toJson(Object.fromEntries(fields)),
    signal: request.signal,
  });
  if (!response.ok) {
    throw new Refusal(await response.text().catch(() => ''), response);
  }
  if (response.headers.get('server') === 'llama.cpp')
    await checkTemplate(http, outgoing, response);
  try {
    if (await read(response, wire, wire.reader(draft), request.signal)) return;
  } catch (error) {
    // A broken connection is the one failure here that carries a code.
    if (!(error instanceof Error && 'code' in error)) throw error;
    if (draft.ending) return;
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

/** Goes by what came, since gateways ignore `stream`. False if it is no reply. */
async function read(
  response: Response,
  wire: Wire,
  reader: Reader,
  signal: AbortSignal,
): Promise<boolean> {
  if (response.headers.get('content-type')?.includes('event-stream')) {
    return readEvents(response, wire, reader, signal);
  }
  const text = await response.text();
  if (/^\s*(data|event)?:/.test(text)) {
    return readEvents(new Response(text), wire, reader, signal);
  }
  const body = parseJson(text);
  // Nothing at all, or half of some JSON, is a reply that broke off.
  if (!isObject(body)) return /^\s*(\{|$)/.test(text);
  if (isFailure(body)) throw new Refusal(body);
  return reader.whole(body);
}

async function readEvents(
  response: Response,
  wire: Wire,
  reader: Reader,
  signal: AbortSignal,
): Promise<true> {
  const events = wire.decode(response, new AbortController());
  for await (const { event, data } of events) {
    // Events that have already arrived outlast an abort.
    if (data.startsWith('[DONE]') || signal.aborted) break;
    const body = parseJson(data);
    if (event === 'error') throw new Refusal(data);
    if (isObject(body)) {
      if (isFailure(body)) throw new Refusal(body);
      body.type ??= event;
      reader.event(body);
      if (LAST_EVENTS.includes(body.type)) break;
    } else if (data.trimStart().startsWith('{')) {
      // Reading on past a damaged event would leave a hole in the reply.
      break;
    }
  }
  return true;
}

function isFailure({ error, type, base_resp }: JsonObject): boolean {
  const code = isObject(base_resp) && base_resp.status_code;
  return Boolean(error || type === 'error' || code);
}
