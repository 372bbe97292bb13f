import type { HttpClient } from '../../platform/http.ts';
import { withinMs } from '../../platform/signals.ts';
import { baseOf } from './address.ts';
import { headersOf } from './exchange.ts';
import { presets } from './presets.ts';
import { type Endpoint, ModelError } from './provider.ts';
import { isSmall } from './size.ts';
import { WIRES } from './wire.ts';

const ASK_TIMEOUT_MS = 3000;
const LIST_TIMEOUT_MS = 10_000;

interface Listed {
  id?: string;
  status?: unknown;
  owned_by?: string;
  meta?: { n_params?: number };
  max_model_len?: number;
  context_length?: number;
  max_input_tokens?: number;
  token_limits?: { context_window?: number };
}

interface Loaded {
  name?: string;
  key?: string;
  context_length?: number;
  loaded_instances?: { id?: string; config?: { context_length?: number } }[];
}

/** The fields of all the servers' answers that matter here. */
interface Answer {
  data?: Listed[];
  models?: Loaded[];
  default_generation_settings?: { n_ctx?: number };
  chat_template_caps?: {
    supports_tools?: boolean;
    supports_tool_calls?: boolean;
  };
}

interface Source {
  /** The preset of the one server that has it. */
  only?: string;
  url(endpoint: Endpoint): URL;
  window(answer: Answer, model: string): unknown;
}

/** Each gives the window in force, which can be far below the model's own. */
const SOURCES: readonly Source[] = [
  {
    only: 'llamacpp',
    url: (endpoint) => besideApi(endpoint, 'props'),
    window: (answer) => answer.default_generation_settings?.n_ctx,
  },
  {
    only: 'ollama',
    url: (endpoint) => besideApi(endpoint, 'api/ps'),
    window: ({ models }, model) =>
      models?.find(({ name }) => name === model || name === `${model}:latest`)
        ?.context_length,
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
      const one = data?.find(({ id }) => id === model);
      return (
        one?.max_model_len ??
        one?.context_length ??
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
  const known = endpoint.preset && !presets[endpoint.preset]?.local;
  const limit = withinMs(ASK_TIMEOUT_MS, signal);
  const answers = SOURCES.filter(({ only }) => !(only && known)).map(
    async (source) => {
      const response = await get(source.url(endpoint), endpoint, http, limit);
      return source.window((await response.json()) as Answer, endpoint.model);
    },
  );
  for (const answer of answers.map((one) => one.catch(() => undefined))) {
    const window = await answer;
    if (typeof window === 'number' && window >= 512) return window;
  }
  return undefined;
}

/**
 * What the server's list of models says of this one. A server that is down or
 * still loading says nothing, so that it is asked again at the next turn.
 */
export async function askSize(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<{ small?: boolean; preset?: string }> {
  const limit = withinMs(ASK_TIMEOUT_MS, signal);
  const response = await get(modelsUrl(endpoint), endpoint, http, limit).catch(
    () => undefined,
  );
  if (!response || response.status === 503) return {};
  const { data }: Answer = Object(await response.json().catch(() => ({})));
  const all = Array.isArray(data) ? data : [];
  // llama.cpp serves its one model under any name.
  const one =
    all.length === 1
      ? all[0]
      : all.find((model) => model?.id === endpoint.model);
  if (one?.owned_by !== 'llamacpp') return { small: false };
  return {
    preset: 'llamacpp',
    small: isSmall(endpoint, one.meta?.n_params) ?? false,
  };
}

/** A server that does not answer in time has said nothing. */
function ask(
  url: URL,
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<Answer> {
  return get(url, endpoint, http, withinMs(ASK_TIMEOUT_MS, signal))
    .then(async (response) => Object(await response.json()))
    .catch(() => ({}));
}

/** Whether llama.cpp says that the chat template leaves out tools or their calls. */
export async function templateDropsTools(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<boolean> {
  const url = besideApi(endpoint, 'props');
  url.searchParams.set('model', endpoint.model);
  const { chat_template_caps: caps } = await ask(url, endpoint, http, signal);
  return caps?.supports_tools === false || caps?.supports_tool_calls === false;
}

/** The names of the server's models. A `ModelError` carries the status. */
export async function listModels(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal = AbortSignal.timeout(LIST_TIMEOUT_MS),
): Promise<string[]> {
  const url = modelsUrl(endpoint);
  const response = await get(url, endpoint, http, signal);
  const answer = (await response.json().catch(() => undefined)) as
    | Answer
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

async function get(
  url: URL,
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<Response> {
  const { wire } = await WIRES[endpoint.api]();
  return http.fetch(url, { headers: headersOf(wire, endpoint), signal });
}

function modelsUrl(endpoint: Endpoint): URL {
  if (endpoint.api === 'anthropic') return besideApi(endpoint, 'v1/models');
  const url = baseOf(endpoint);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/models');
  return url;
}

/** Local servers keep their own routes beside `/v1`, not under it. */
function besideApi({ baseUrl }: Endpoint, route: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/v1)?\/*$/, `/${route}`);
  return url;
}
