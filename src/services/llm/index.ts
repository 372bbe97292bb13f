/**
 * Turns a request into one whole reply from any model server.
 *
 * complete.ts makes the attempts. For each, history.ts puts the messages into a
 * form that every server takes, a wire (chat/, responses/ or anthropic/) builds
 * the body, and exchange.ts sends it and streams the answer into a draft.
 * reply/ makes a message of the draft, and recovers calls left in its text.
 * On a failure, errors.ts classifies it, and complete.ts either waits or, by
 * concessions.ts, leaves out what the server refused and tries again.
 *
 * - presets.ts has each vendor's address and quirks.
 * - text-tools.ts describes tools in the prompt, for a server that takes none.
 * - catalog.ts asks a server for its models and window; size.ts says which are small.
 * - discover.ts finds local servers and proof.ts tries one, for the wizard.
 * - local/ runs a GGUF file from the green folder with llama-server.
 */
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
    async askIfSmall(signal: AbortSignal): Promise<boolean | undefined> {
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
