import type { HttpClient } from '../../platform/http.ts';
import { complete } from './complete.ts';
import { noConcessions } from './concessions.ts';
import type { Api, Endpoint, Provider } from './provider.ts';
import type { Wire } from './wire.ts';

const WIRES: Record<Api, () => Promise<{ wire: Wire }>> = {
  chat: () => import('./chat/wire.ts'),
  responses: () => import('./responses/wire.ts'),
  anthropic: () => import('./anthropic/wire.ts'),
};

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
