import type { HttpClient } from '../../../platform/http.ts';
import { parseJson } from '../../../protocol/json.ts';
import { askServer, loadedWindow } from '../catalog.ts';
import type { Endpoint } from '../provider.ts';

/** What Ollama advises for agents. More is used only if the user has asked for it. */
const USUAL_LIMIT = 65_536;
/** A busy Ollama, or a slow disk, must not be taken for an API that is absent. */
const ANSWER_LIMIT_MS = 30_000;

/** What Ollama's own API says of a model. */
export interface OllamaModel {
  parameters?: number;
  /** The largest window to ask for, in tokens. */
  limit: number;
  /** The `num_ctx` of its Modelfile. */
  ownWindow?: number;
  /** Its own stop sequences, which those of a request would replace. */
  stops: string[];
  /** It runs in Ollama's cloud, where the window is fixed. */
  isRemote: boolean;
}

/** Undefined where that API is absent, as behind a gateway that serves only /v1. */
export async function describeModel(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<OllamaModel | undefined> {
  const { version } = await askServer('api/version', endpoint, http, signal, {
    limitMs: ANSWER_LIMIT_MS,
  });
  if (!version) return undefined;
  const [shown, loaded] = await Promise.all([
    askServer('api/show', endpoint, http, signal, {
      body: { model: endpoint.model },
      limitMs: ANSWER_LIMIT_MS,
    }),
    askLoadedWindow(endpoint, http, signal),
  ]);
  const { model_info: info = {}, parameters: settings = '' } = shown;
  const trained = Number(
    info[`${info['general.architecture']}.context_length`],
  );
  const ownWindow =
    Number(/^num_ctx\s+(\d+)/m.exec(settings)?.[1]) || undefined;
  const isRemote =
    Boolean(shown.remote_host) || /\bcloud$/.test(endpoint.model);
  const wanted =
    endpoint.contextWindow ??
    Math.max(
      USUAL_LIMIT,
      ownWindow ?? 0,
      loaded ?? 0,
      isRemote ? trained || 0 : 0,
    );
  return {
    parameters: Number(info['general.parameter_count']) || undefined,
    limit: Math.min(wanted, trained || Infinity),
    ownWindow,
    stops: [...settings.matchAll(/^stop\s+(".*")$/gm)].map(([, quoted = '']) =>
      String(parseJson(quoted) ?? quoted.slice(1, -1)),
    ),
    isRemote,
  };
}

/** The window that the model is loaded with just now, if it is loaded. */
export async function askLoadedWindow(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<number | undefined> {
  const answer = await askServer('api/ps', endpoint, http, signal);
  return loadedWindow(answer, endpoint.model);
}
