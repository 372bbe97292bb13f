import type { HttpClient } from '../../../platform/http.ts';
import type { AssistantMessage } from '../../../protocol/message.ts';
import { complete, type ModelConnection } from '../complete.ts';
import { noConcessions } from '../concessions.ts';
import { grownTo, hasFilled, tokensNeeded } from '../growing-window.ts';
import {
  type Endpoint,
  ModelError,
  type ModelRequest,
  type Provider,
} from '../provider.ts';
import { askLoadedWindow, type OllamaModel } from './model.ts';
import { wire } from './wire.ts';

const SMALLEST_WINDOW = 4096;
const FIRST_WINDOW = 16_384;
const REPLY_ROOM = 4096;
const OUT_OF_MEMORY = /requires more system memory|out of memory/i;

/**
 * Speaks Ollama's own API, where each request names its window. Another window
 * makes Ollama reload the model and lose its cache, so one that fits is kept.
 */
export class OllamaProvider implements Provider {
  private readonly concessions = noConcessions();
  private readonly schemas: ModelConnection['schemas'] = new WeakMap();
  private limit: number;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly http: HttpClient,
    private readonly model: OllamaModel,
  ) {
    this.limit = model.limit;
  }

  async complete(request: ModelRequest): Promise<AssistantMessage> {
    if (this.model.isRemote) return this.send(request, undefined);
    let window = await this.windowFor(request);
    for (;;) {
      try {
        const reply = await this.send(request, window);
        if (window >= this.limit || !hasFilled(reply, window)) return reply;
        request.onDelta?.({ kind: 'restart' });
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const { kind, message } = error;
        if (OUT_OF_MEMORY.test(message) && window > SMALLEST_WINDOW) {
          this.limit = Math.max(SMALLEST_WINDOW, window >> 1);
          request.onNotice?.(
            `Ollama lacks the memory for a window of ${window} tokens; trying ${this.limit}.`,
          );
        } else if (kind !== 'overflow') throw error;
        else if (window >= this.limit)
          throw new ModelError(kind, message, { contextWindow: window });
      }
      window = Math.min(window * 2, this.limit);
    }
  }

  private async windowFor(request: ModelRequest): Promise<number> {
    const { endpoint, http, limit } = this;
    if (endpoint.contextWindow) return limit;
    const needed = tokensNeeded(request, REPLY_ROOM);
    const loaded = (await askLoadedWindow(endpoint, http, request.signal)) ?? 0;
    if (loaded >= Math.min(needed, limit)) return loaded;
    return grownTo(needed, this.model.ownWindow ?? FIRST_WINDOW, limit);
  }

  private send(
    request: ModelRequest,
    window: number | undefined,
  ): Promise<AssistantMessage> {
    const { endpoint, http, concessions, schemas, model } = this;
    return complete(
      { endpoint, http, wire, concessions, schemas },
      { ...request, ollama: { window, stops: model.stops } },
    );
  }
}
