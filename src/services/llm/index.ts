import type { HttpClient } from '../../platform/http.ts';
import { complete } from './complete.ts';
import { noConcessions } from './concessions.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model } from './model.ts';
import type { Endpoint, Provider } from './provider.ts';
import { isSmall, mayTellSize, sizeInName } from './size.ts';
import { WIRES } from './wire.ts';

/** Keep one for each endpoint: it remembers what that server cannot do. */
export function createProvider(endpoint: Endpoint, http: HttpClient): Provider {
  const concessions = noConcessions();
  return {
    async complete(request) {
      const { wire } = await WIRES[endpoint.api]();
      return complete({ endpoint, http, wire, concessions }, request);
    },
  };
}

export function createModel(
  endpoint: Endpoint & { contextWindow?: number },
  http: HttpClient,
): Model {
  // The server may turn out to be one whose quirks are known.
  const spoken = { ...endpoint };
  const model = {
    name: endpoint.model,
    endpoint,
    provider: createProvider(spoken, http),
    small: isSmall(endpoint, sizeInName(endpoint.model)),
    async askIfSmall(signal: AbortSignal): Promise<boolean> {
      if (!mayTellSize(endpoint)) return false;
      const { askSize } = await import('./catalog.ts');
      const { preset, small } = await askSize(endpoint, http, signal);
      spoken.preset ??= preset;
      return small;
    },
  };
  if (endpoint.contextWindow)
    return { ...model, contextWindow: endpoint.contextWindow };
  return {
    ...model,
    contextWindow: DEFAULT_CONTEXT_WINDOW,
    windowSource: 'default',
    askWindow: async (signal) =>
      (await import('./catalog.ts')).askWindow(endpoint, http, signal),
  };
}
