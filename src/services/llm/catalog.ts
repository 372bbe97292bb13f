import type { HttpClient } from '../../platform/http.ts';
import { withinMs } from '../../platform/signals.ts';
import { baseOf } from './address.ts';
import { headersOf } from './exchange.ts';
import { presets } from './presets.ts';
import { type Endpoint, ModelError } from './provider.ts';
import { WIRES } from './wire.ts';

const ASK_TIMEOUT_MS = 3000;
const LIST_TIMEOUT_MS = 10_000;

interface ListedModel {
  id?: string;
  status?: unknown;
  owned_by?: string;
  meta?: { n_params?: number };
  max_model_len?: number;
  context_length?: number;
  context_window?: number;
  max_input_tokens?: number;
  token_limits?: { context_window?: number };
}

interface LoadedModel {
  name?: string;
  key?: string;
  context_length?: number;
  loaded_instances?: { id?: string; config?: { context_length?: number } }[];
}

/** The fields of all the servers' answers that matter here. */
interface ServerReply {
  version?: string;
  /** Ollama: the lines of a Modelfile. */
  parameters?: string;
  model_info?: Record<string, unknown>;
  remote_host?: string;
  data?: ListedModel[];
  models?: LoadedModel[];
  default_generation_settings?: { n_ctx?: number };
  chat_template_caps?: {
    supports_tools?: boolean;
    supports_tool_calls?: boolean;
  };
}

interface ProbeOptions {
  body?: object;
  query?: Record<string, string>;
  limitMs?: number;
}

interface WindowSource {
  /** The preset of the one server that has it. */
  only?: string;
  url(endpoint: Endpoint): URL;
  window(answer: ServerReply, model: string): unknown;
}

/** Each gives the window in force, which can be far below the model's own. */
const SOURCES: readonly WindowSource[] = [
  {
    only: 'llamacpp',
    url: (endpoint) => besideApi(endpoint, 'props'),
    window: (answer) => answer.default_generation_settings?.n_ctx,
  },
  {
    only: 'ollama',
    url: (endpoint) => besideApi(endpoint, 'api/ps'),
    window: loadedWindow,
  },
  {
    only: 'lmstudio',
    url: (endpoint) => besideApi(endpoint, 'api/v1/models'),
    window: ({ models }, model) =>
      models?.flatMap(({ key, loaded_instances: all = [] }) =>
        all.filter(({ id }) => key === model || id === model),
      )[0]?.config?.context_length,
  },
  {
    url: modelsUrl,
    window({ data }, model) {
      // Anthropic lists some models only with a date, and takes them without.
      const one =
        data?.find(({ id }) => id === model) ??
        data?.find(({ id }) => id?.replace(/-\d{8}$/, '') === model);
      return (
        one?.max_model_len ??
        one?.context_length ??
        one?.context_window ??
        one?.max_input_tokens ??
        one?.token_limits?.context_window
      );
    },
  },
];

/** Resolves to nothing if the server does not say. */
export async function askWindow(
  endpoint: Endpoint,
  http: HttpClient,
  signal?: AbortSignal,
): Promise<number | undefined> {
  const isVendor = endpoint.preset && !presets[endpoint.preset]?.local;
  const listOnly = isVendor || endpoint.confined;
  const limit = withinMs(ASK_TIMEOUT_MS, signal);
  const answers = SOURCES.filter(({ only }) => !(only && listOnly)).map(
    async (source) => {
      const response = await send(source.url(endpoint), endpoint, http, limit);
      return source.window(
        (await response.json()) as ServerReply,
        endpoint.model,
      );
    },
  );
  for (const answer of answers.map((one) => one.catch(() => undefined))) {
    const window = await answer;
    if (typeof window === 'number' && window >= 512) return window;
  }
  return undefined;
}

/** The window that Ollama has loaded a model with. */
export function loadedWindow(
  { models }: ServerReply,
  model: string,
): number | undefined {
  const names = [model, `${model}:latest`].map((one) => one.toLowerCase());
  return models?.find(({ name = '' }) => names.includes(name.toLowerCase()))
    ?.context_length;
}

/** Empty if the server has no list, and undefined if it is down or still loading. */
export async function askList(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<ListedModel[] | undefined> {
  const limit = withinMs(ASK_TIMEOUT_MS, signal);
  const response = await send(modelsUrl(endpoint), endpoint, http, limit).catch(
    () => undefined,
  );
  if (!response || response.status === 503) return undefined;
  const { data }: ServerReply = Object(await response.json().catch(() => ({})));
  return Array.isArray(data) ? data.filter(Boolean) : [];
}

/**
 * Asks one of a local server's own routes. The answer is empty if it fails,
 * comes too late, or the policy allows only the API itself.
 */
export async function askServer(
  route: string,
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
  { body, query, limitMs = ASK_TIMEOUT_MS }: ProbeOptions = {},
): Promise<ServerReply> {
  if (endpoint.confined) return {};
  const url = besideApi(endpoint, route);
  for (const [name, value] of Object.entries(query ?? {}))
    url.searchParams.set(name, value);
  return send(url, endpoint, http, withinMs(limitMs, signal), body)
    .then(async (response) => Object(await response.json()))
    .catch(() => ({}));
}

/** Whether llama.cpp says that the chat template leaves out tools or their calls. */
export async function templateDropsTools(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<boolean> {
  const { chat_template_caps: caps } = await askServer(
    'props',
    endpoint,
    http,
    signal,
    { query: { model: endpoint.model } },
  );
  return caps?.supports_tools === false || caps?.supports_tool_calls === false;
}

/** The names of the server's models. A `ModelError` carries the status. */
export async function listModels(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal = AbortSignal.timeout(LIST_TIMEOUT_MS),
): Promise<string[]> {
  const url = modelsUrl(endpoint);
  const response = await send(url, endpoint, http, signal);
  const answer = (await response.json().catch(() => undefined)) as
    | ServerReply
    | undefined;
  const { status } = response;
  if (!response.ok || !Array.isArray(answer?.data)) {
    const kind = status === 401 || status === 403 ? 'auth' : 'fatal';
    throw new ModelError(
      kind,
      `${url.origin}${url.pathname} answered ${status}, with no list of models.`,
      { status },
    );
  }
  return answer.data.flatMap(({ id, status }) =>
    id && status !== 'Shutdown' ? id.replace(/^models\//, '') : [],
  );
}

async function send(
  url: URL,
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
  body?: object,
): Promise<Response> {
  const { wire } = await WIRES[endpoint.api]();
  return http.fetch(url, {
    headers: headersOf(wire, endpoint),
    signal,
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
}

function modelsUrl(endpoint: Endpoint): URL {
  if (endpoint.api === 'anthropic') {
    const url = besideApi(endpoint, 'v1/models');
    // A page has 20 models unless more are asked for.
    if (endpoint.preset === 'anthropic') url.searchParams.set('limit', '1000');
    return url;
  }
  const url = baseOf(endpoint);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/models');
  return url;
}

/** Local servers keep their own routes beside `/v1`, not under it. */
function besideApi({ baseUrl }: Endpoint, route: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(
    /(\/v1(\/chat\/completions)?)?\/*$/,
    `/${route}`,
  );
  return url;
}
