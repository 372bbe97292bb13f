import type { HttpClient } from '../../platform/http.ts';
import { withVersion } from './address.ts';
import { listModels } from './catalog.ts';
import { type Endpoint, ModelError } from './provider.ts';

interface LocalServer {
  preset: string;
  baseUrl: string;
  /** Absent if the server wants a key first. */
  models?: string[];
}

const USUAL_PORTS = [
  ['ollama', 11434],
  ['llamacpp', 9931],
  ['llamacpp', 8080],
  ['lmstudio', 1234],
  ['vllm', 8000],
] as const;
const LIMIT_MS = 1000;
const NOT_FOR_CHAT =
  /embed|rerank|whisper|dall-e|moderation|minilm|\b(bge|e5|gte|tts)\b/i;

/** Looks on loopback only, sends no key and follows no redirect. */
export async function findLocalServers(
  http: HttpClient,
): Promise<LocalServer[]> {
  const found = await Promise.all(
    USUAL_PORTS.map(([preset, port]) => look(preset, port, http)),
  );
  const usable = ({ models }: LocalServer): number => (models?.length ? 1 : 0);
  return found.flat().sort((a, b) => usable(b) - usable(a));
}

export function chatModels(names: string[]): string[] {
  return names.filter((name) => !NOT_FOR_CHAT.test(name));
}

async function look(
  preset: string,
  port: number,
  http: HttpClient,
): Promise<LocalServer[]> {
  const baseUrl = `http://127.0.0.1:${port}/v1`;
  let status: number | undefined;
  const direct: HttpClient = {
    ...http,
    async fetch(url, init) {
      const response = await http.fetch(url, { ...init, redirect: 'manual' });
      status = response.status;
      return response;
    },
  };
  try {
    const names = await listModels(
      { api: 'chat', baseUrl, model: '', stream: true },
      direct,
      AbortSignal.timeout(LIMIT_MS),
    );
    return [{ preset, baseUrl, models: chatModels(names) }];
  } catch {
    return status === 401 ? [{ preset, baseUrl }] : [];
  }
}

/** The models at an address, or at that address with the `/v1` that it lacks. */
export async function findModels(
  endpoint: Endpoint,
  http: HttpClient,
  signal?: AbortSignal,
): Promise<{ baseUrl: string; names: string[] }> {
  try {
    return {
      baseUrl: endpoint.baseUrl,
      names: await listModels(endpoint, http, signal),
    };
  } catch (error) {
    const baseUrl = withVersion(endpoint.baseUrl);
    if (!hasNoList(error) || !baseUrl || endpoint.api === 'anthropic')
      throw error;
    return {
      baseUrl,
      names: await listModels({ ...endpoint, baseUrl }, http, signal),
    };
  }
}

/** The server answered, but not with a list or a demand for a key. */
export function hasNoList(error: unknown): boolean {
  return error instanceof ModelError && error.kind !== 'auth';
}
