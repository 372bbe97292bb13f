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
 * - effort.ts finds the nearest reasoning effort that a model takes.
 * - text-tools.ts describes tools in the prompt, for a server that takes none.
 * - catalog.ts asks a server for its models and window; size.ts says which are small.
 * - identify.ts recognises llama.cpp and Ollama; ollama/ speaks the latter's own API.
 * - idle-timeout.ts notices a stream that stops; schema.ts makes tool schemas portable.
 * - discover.ts finds local servers and proof.ts tries one, for the wizard.
 * - local/ runs a GGUF file from the green folder; its runner.ts has the map.
 */
import type { HttpClient } from '../../platform/http.ts';
import { complete, type ModelConnection } from './complete.ts';
import { noConcessions } from './concessions.ts';
import type { ServerFacts } from './identify.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model } from './model.ts';
import type { Endpoint, Provider } from './provider.ts';
import { isSmall, sizeInName } from './size.ts';
import { WIRES } from './wire.ts';

/** A server that was silent is not asked again for the request that follows at once. */
const ASK_AGAIN_MS = 1000;

/** Keep one for each endpoint: it remembers what that server cannot do. */
export function createProvider(endpoint: Endpoint, http: HttpClient): Provider {
  const concessions = noConcessions();
  const schemas: ModelConnection['schemas'] = new WeakMap();
  return {
    async complete(request) {
      const { wire } = await WIRES[endpoint.api]();
      return complete({ endpoint, http, wire, concessions, schemas }, request);
    },
  };
}

export function createModel(endpoint: Endpoint, http: HttpClient): Model {
  // The server may turn out to be one whose quirks are known.
  const spoken = { ...endpoint };
  const usual = createProvider(spoken, http);
  let facts: ServerFacts | undefined = isOwnServer(endpoint) ? undefined : {};
  let askedAt = -Infinity;

  async function learn(signal: AbortSignal): Promise<ServerFacts | undefined> {
    if (facts || performance.now() - askedAt < ASK_AGAIN_MS) return facts;
    const { identify } = await import('./identify.ts');
    const found = await identify(endpoint, http, signal);
    if (!signal.aborted) askedAt = performance.now();
    facts ??= found;
    spoken.preset ??= facts?.preset;
    return facts;
  }

  return {
    name: endpoint.model,
    endpoint,
    provider: {
      async complete(request) {
        const provider = (await learn(request.signal))?.provider ?? usual;
        return provider.complete(request);
      },
    },
    small: isSmall(endpoint, sizeInName(endpoint.model)),
    async askIfSmall(signal) {
      // A turn is beginning, and its whole prompt depends on the answer.
      askedAt = -Infinity;
      const known = await learn(signal);
      return known && (isSmall(endpoint, known.parameters) ?? false);
    },
    contextWindow: endpoint.contextWindow ?? DEFAULT_CONTEXT_WINDOW,
    ...(!endpoint.contextWindow && { windowSource: 'default' }),
    askWindow: async (signal) =>
      (await learn(signal))?.window ??
      (await import('./catalog.ts')).askWindow(spoken, http, signal),
  };
}

/** A vendor is not asked what it is. A tag in the model's name hints at Ollama. */
function isOwnServer({ api, preset, baseUrl, model }: Endpoint): boolean {
  if (api !== 'chat') return false;
  if (preset) return preset === 'llamacpp' || preset === 'ollama';
  return baseUrl.startsWith('http:') || model.includes(':');
}
