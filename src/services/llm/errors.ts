import { head, printable } from '../../platform/clip.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import { type Endpoint, ModelError, type ModelErrorKind } from './provider.ts';
import type { Refusal } from './wire.ts';

// Vendors disagree on statuses, so the wording decides first.
const PER_MINUTE = /#token-limit|per[ -]?min|\b[TR]PM\b|PerMinute/i;
const PER_DAY = /PerDay/;
/** One request is over the allowance of a whole minute, so no wait helps. */
const OVER_ALLOWANCE = /request too large.*\bLimit:? (\d+)/i;
const RATE_LIMIT = /rate.?limit|too many requests|throttl|overloaded/i;
const QUOTA =
  /insufficient.(quota|balance|credits)|credit.balance|spend.limit|billing_error|exceeded.(your.)?current.quota|usage.limit|good standing|overdue|SetLimitExceeded|余额不足|code": ?"?(1113|1304|1308|1309|1310|1314|1008|2056)\b/i;
/** Zhipu answers 429 when a plan lacks the model, or the key is for another plan. */
const NOT_IN_PLAN = /code": ?"?(1311|1315)\b/;
const FILTERED =
  /reply was stopped: (content_filter|sensitive|refusal)|"code":"(content_filter|data_inspection_failed)"/;
const BAD_KEY =
  /authentication_error|(invalid|incorrect).(x-)?api.?key|api.key.(is.)?(not.valid|invalid)|valid API key|status_code": ?(1004|2049)\b/i;
const OVERFLOW =
  /context.length.exceeded|context.window.exceed|exceeds? (the )?(available |max |model's )?context|exceed_context|maximum context length|prompt (is )?too long|request_too_large|maximum number of tokens allowed|exceeded model token limit|range of input length|prompt exceeds max|prompt 超长|exceed max message tokens|(greater|longer) than the (model'?s )?(context|maximum model) length|maximum (prompt|allowed input) length|reduce the length of the messages|input is too long|too many (input )?tokens(?!,? (please wait|per))|tokens? count of \d+ exceeds the limit|configured context size is|loaded with context length of only|>= n_ctx|`max_new_tokens` must be <=|code": ?"?1261\b/i;
const WINDOW_SIZES = [
  /n_ctx(?:"?: ?| \()(\d+)/,
  /context (?:length|size|window) (?:is |of )?(?:only )?\(?(\d+)/i,
  /> (\d+) maximum/,
  /\d \+ \d+ > (\d+)/,
  /tokens allowed \((\d+)/,
  /token limit: (\d+)/,
  /input length should be \[1, ?(\d+)/,
  /model length of (\d+)/,
  /maximum (?:prompt|allowed input) length (?:is|of) (\d+)/,
  /(\d+) maximum context length/,
  /exceeds the limit of (\d+)/,
  /`max_new_tokens` must be <= (\d+)/,
  OVER_ALLOWANCE,
];
const PROMPT_SIZES = [
  /(\d+) in the messages/,
  /has (\d+) input tokens/,
  /context limit: (\d+) \+/,
];
/** As in `"retryDelay":"34s"`, "try again in 1m3.5s" or "retry after 20 seconds". */
const STATED_WAIT =
  /(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|[hms])[a-z]* ?)+)/i;
const UNIT_MS: Readonly<Record<string, number>> = {
  ms: 1,
  mil: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const MAX_DETAIL_CHARS = 600;

/** Says what kind of failure a refusal is, and what the user can do about it. */
export function classify(
  refusal: Refusal,
  endpoint: Endpoint,
  url: URL,
): ModelError {
  const status = refusal.response?.status;
  const text = complaintOf(refusal);
  const retryAfterMs =
    (refusal.response && retryAfter(refusal.response.headers)) ?? waitIn(text);
  const kind = kindOf(text, status ?? statusIn(text), retryAfterMs);
  const contextWindow =
    kind === 'overflow' ? firstNumber(text, WINDOW_SIZES) : undefined;
  const detail = printable(redact(detailOf(text), endpoint));
  const sentences = [
    `${url.origin}${url.pathname} answered ${status ?? 'with an error'}:`,
    head(detail.replace(/\s+/g, ' ').trim(), MAX_DETAIL_CHARS) || '(no text)',
  ];
  const advice = adviceFor(kind, text, status, endpoint);
  if (advice) sentences.push(`- ${advice}`);
  return new ModelError(kind, sentences.join(' '), {
    status,
    retryAfterMs,
    filtered: FILTERED.test(text),
    perMinute: PER_MINUTE.test(text),
    contextWindow,
  });
}

/** The refusal's text, with escapes such as `\u003e` undone. */
export function complaintOf({ message }: Refusal): string {
  const body = parseJson(message);
  return body ? JSON.stringify(body) : message;
}

/** The tokens left for a reply, where a refusal counted the output cap in. */
export function roomForReply(complaint: string): number | undefined {
  // OpenRouter wants a balance that would pay for the longest reply.
  const affordable = firstNumber(complaint, [/max_tokens.*only afford (\d+)/]);
  if (affordable) return affordable;
  const window = firstNumber(complaint, WINDOW_SIZES);
  const prompt = firstNumber(complaint, PROMPT_SIZES);
  return window && prompt ? window - prompt : undefined;
}

export function addressAdvice({ baseUrl, api }: Endpoint): string {
  const url = new URL(baseUrl);
  if (api === 'anthropic' || /\/v\d/.test(url.pathname)) {
    return `Check "baseUrl", and that the server speaks the "${api}" API.`;
  }
  const guess = `${url.origin}${url.pathname.replace(/\/+$/, '')}/v1`;
  return `"baseUrl" usually ends in /v1: try ${guess}.`;
}

function kindOf(
  text: string,
  status: number | undefined,
  retryAfterMs: number | undefined,
): ModelErrorKind {
  if (status === 401) return 'auth';
  if (NOT_IN_PLAN.test(text)) return 'fatal';
  if (OVER_ALLOWANCE.test(text)) return 'overflow';
  // Gemini words every limit as a spent quota, and gives a delay even for a day's.
  const isBrief =
    PER_MINUTE.test(text) ||
    (waitIn(text) !== undefined && !PER_DAY.test(text));
  if (status === 429 && isBrief) return 'retry';
  if (QUOTA.test(text)) return 'quota';
  if (status === 402) return retryAfterMs === undefined ? 'quota' : 'retry';
  if (status === 429 || RATE_LIMIT.test(text)) return 'retry';
  if (status === 413 || OVERFLOW.test(text)) return 'overflow';
  if (status === 403 || BAD_KEY.test(text)) return 'auth';
  if (status === undefined) {
    return /invalid_(request|prompt)/.test(text) ? 'fatal' : 'retry';
  }
  const lasting =
    status === 501 || /--jinja|requires more system memory/.test(text);
  const passing = status === 408 || status === 409 || status >= 500;
  return passing && !lasting ? 'retry' : 'fatal';
}

function adviceFor(
  kind: ModelErrorKind,
  text: string,
  status: number | undefined,
  endpoint: Endpoint,
): string | undefined {
  if (kind === 'quota') return 'The quota or balance is spent.';
  if (kind === 'auth') {
    return endpoint.apiKey
      ? 'Check that the API key is right, and belongs to this server.'
      : 'No API key was sent: set MINICODE_API_KEY or "apiKey".';
  }
  if (status === 407) return 'Put the proxy credentials in HTTP_PROXY.';
  if (endpoint.api === 'chat' && text.includes('/v1/responses')) {
    return 'Set "api" to "responses".';
  }
  if (status !== 404 && status !== 405) return undefined;
  return /model|deployment/i.test(text)
    ? `Check the model's name, "${endpoint.model}".`
    : addressAdvice(endpoint);
}

/** Gateways put the status of a failure in mid-stream into its `code`. */
function statusIn(text: string): number | undefined {
  return firstNumber(text, [/"code":"?([45]\d\d)\b/]);
}

function retryAfter(headers: Headers): number | undefined {
  const exact = Number.parseFloat(headers.get('retry-after-ms') ?? '');
  const value = headers.get('retry-after') || 'none';
  const waits = [exact, Number(value) * 1000, Date.parse(value) - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

function waitIn(text: string): number | undefined {
  const amounts = STATED_WAIT.exec(text)?.[1]?.toLowerCase();
  if (!amounts) return undefined;
  return [...amounts.matchAll(/([\d.]+) ?(ms|mil|[hms])/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

function detailOf(text: string): string {
  const title = /<title>([^<]*)/i.exec(text)?.[1];
  return messageIn(parseJson(text)) ?? title ?? text;
}

function messageIn(body: unknown): string | undefined {
  if (typeof body === 'string') return body;
  if (Array.isArray(body)) return messageIn(body[0]);
  if (!isObject(body)) return undefined;
  const { message, error, base_resp, status_msg, detail, metadata } = body;
  const own =
    messageIn(message) ?? messageIn(error ?? base_resp ?? status_msg ?? detail);
  // OpenRouter says only "Provider returned error", and quotes the provider.
  const raw = isObject(metadata) ? metadata.raw : undefined;
  const cause = typeof raw === 'string' ? detailOf(raw) : messageIn(raw);
  return own && cause ? `${own}: ${cause}` : (own ?? cause);
}

/** Servers quote the credentials that they refuse. */
function redact(text: string, { apiKey, headers = {} }: Endpoint): string {
  const secrets = [apiKey ?? '', ...Object.values(headers)]
    .map((value) => value.replace(/^(Bearer|Basic) /i, '').trim())
    // A shorter one is a placeholder, and would match ordinary words.
    .filter((secret) => secret.length >= 6);
  return secrets.reduce((rest, key) => rest.replaceAll(key, '[key]'), text);
}

function firstNumber(text: string, patterns: RegExp[]): number | undefined {
  const plain = text.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  const digits = patterns.map((p) => p.exec(plain)?.[1]).find(Boolean);
  return digits ? Number(digits) : undefined;
}
