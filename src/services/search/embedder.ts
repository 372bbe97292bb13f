import * as z from 'zod';
import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../config/index.ts';
import { type Endpoint, endpointFor, TooLarge } from './endpoint.ts';
import type { Embedder } from './types.ts';

/** Every model takes this much, so a refusal of less has another cause. */
const MIN_PIECE = 64;

export function embedderFor(
  config: Config,
  http: HttpClient,
): Embedder | undefined {
  const endpoint = endpointFor(config, http, 'embedding');
  return endpoint && new ServerEmbedder(endpoint);
}

/**
 * No server tells its limits, so they are learnt from its refusals. A text
 * that is too long is embedded in pieces, whose vectors are averaged.
 */
class ServerEmbedder implements Embedder {
  readonly model: string;
  private maxInputs = 32;
  private maxLength = 8000;

  constructor(private readonly endpoint: Endpoint) {
    this.model = endpoint.model;
  }

  async embed(
    texts: readonly string[],
    signal?: AbortSignal,
  ): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    while (vectors.length < texts.length) {
      const batch = texts.slice(
        vectors.length,
        vectors.length + this.maxInputs,
      );
      const pieces = batch.map((text) => cut(text, this.maxLength));
      try {
        const parts = await this.request(pieces.flat(), signal);
        vectors.push(
          ...pieces.map(({ length }) => mean(parts.splice(0, length))),
        );
      } catch (error) {
        if (!(error instanceof TooLarge)) throw error;
        await this.lowerLimits(pieces.flat(), error, signal);
      }
    }
    return vectors;
  }

  /** Trying the longest input alone shows whether length or number was at fault. */
  private async lowerLimits(
    inputs: string[],
    refusal: TooLarge,
    signal?: AbortSignal,
  ): Promise<void> {
    const longest = inputs.reduce((a, b) => (b.length > a.length ? b : a));
    const count = Math.min(inputs.length, this.maxInputs);
    if (count > 1 && (await this.accepts(longest, signal)))
      this.maxInputs = count >> 1;
    else if (longest.length > MIN_PIECE)
      this.maxLength = Math.floor(longest.length * 0.7);
    else throw refusal;
  }

  private async accepts(input: string, signal?: AbortSignal): Promise<boolean> {
    try {
      await this.request([input], signal);
      return true;
    } catch (error) {
      if (error instanceof TooLarge) return false;
      throw error;
    }
  }

  private async request(
    inputs: string[],
    signal?: AbortSignal,
  ): Promise<Float32Array[]> {
    const entry = z.object({
      index: z.number().default(0),
      embedding: z.array(z.number()).min(1),
    });
    const vectors: Float32Array[] = [];
    for (let at = 0; at < inputs.length; at += this.maxInputs) {
      const input = inputs.slice(at, at + this.maxInputs);
      const reply = z.object({ data: z.array(entry).length(input.length) });
      const { data } = await this.endpoint.post({ input }, reply, signal);
      data.sort((a, b) => a.index - b.index);
      vectors.push(
        ...data.map(({ embedding }) => Float32Array.from(embedding)),
      );
    }
    return vectors;
  }
}

/** Pieces of equal length. Servers refuse an empty input. */
function cut(text: string, maxLength: number): string[] {
  if (!text.trim()) return ['.'];
  const count = Math.ceil(text.length / maxLength);
  const size = Math.ceil(text.length / count);
  return Array.from({ length: count }, (_, at) =>
    text.slice(at * size, (at + 1) * size).toWellFormed(),
  ).filter((piece) => piece.trim());
}

function mean(vectors: Float32Array[]): Float32Array {
  if (vectors.length === 1 && vectors[0]) return vectors[0];
  return vectors
    .reduce((sum, next) => sum.map((value, at) => value + (next[at] ?? 0)))
    .map((value) => value / vectors.length);
}
