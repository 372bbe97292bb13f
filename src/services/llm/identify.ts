import type { HttpClient } from '../../platform/http.ts';
import { askList } from './catalog.ts';
import type { Endpoint, Provider } from './provider.ts';

/** What a server of the user's own has turned out to be. */
export interface ServerFacts {
  preset?: string;
  /** The model's number of parameters. */
  parameters?: number;
  window?: number;
  /** In place of Chat Completions. */
  provider?: Provider;
}

/** What each server puts in `owned_by`, in its list of models. */
const PRESET_BY_OWNER: ReadonlyMap<string | undefined, string> = new Map([
  ['llamacpp', 'llamacpp'],
  ['vllm', 'vllm'],
  ['organization_owner', 'lmstudio'],
  ['library', 'ollama'],
]);

/** Undefined if the server is down or still loading, and worth asking again. */
export async function identify(
  endpoint: Endpoint,
  http: HttpClient,
  signal: AbortSignal,
): Promise<ServerFacts | undefined> {
  const all = await askList(endpoint, http, signal);
  if (!all) return undefined;
  // llama.cpp serves its one model under any name.
  const one =
    all.length === 1 ? all[0] : all.find(({ id }) => id === endpoint.model);
  const preset = PRESET_BY_OWNER.get(one?.owned_by);
  if (preset && preset !== 'ollama')
    return { preset, parameters: one?.meta?.n_params };
  // Ollama lists each model with a tag.
  const mayBeOllama =
    endpoint.preset === 'ollama' || all.some(({ id }) => id?.includes(':'));
  if (!mayBeOllama || endpoint.confined) return { preset };
  const { describeModel } = await import('./ollama/model.ts');
  const model = await describeModel(endpoint, http, signal);
  if (signal.aborted) return undefined;
  if (!model) return { preset };
  const { OllamaProvider } = await import('./ollama/provider.ts');
  return {
    preset: 'ollama',
    parameters: model.parameters,
    window: model.limit,
    provider: new OllamaProvider(
      { ...endpoint, preset: 'ollama' },
      http,
      model,
    ),
  };
}
