import type { ZodType } from 'zod';
import type { HttpClient } from '../../platform/http.ts';
import { withinMs } from '../../platform/signals.ts';
import { AuditTrail } from '../audit/trail.ts';
import { credentialsFor } from '../config/credentials.ts';
import type { Config } from '../config/index.ts';
import { chooseServer, originOf } from '../config/server.ts';

const TIME_LIMIT_MS = 300_000;
const MAX_COMPLAINT = 300;
const SIZE_COMPLAINT =
  /too (long|large|many|big)|exceed|maximum|(less|longer|larger) than|at most|(context|batch) (length|size)/i;

type Service = 'embedding' | 'rerank' | 'qdrant';

/** The server would take less input at a time. */
export class TooLarge extends Error {}

/**
 * Holds a service's address against the policy, and gives its opened key: its
 * own, or else the chat model's if both are on one origin.
 */
export function serviceKey(
  config: Config,
  service: Service,
): string | undefined {
  const layer = config.layers.findLast(({ settings }) => settings[service]);
  const setting = layer?.settings[service];
  if (!setting) return undefined;
  const baseUrl = 'url' in setting ? setting.url : setting.baseUrl;
  // A project could otherwise name any variable of the user's.
  const variable = layer.kind === 'project' ? undefined : setting.apiKeyEnv;
  const apiKey =
    setting.apiKey ||
    (variable && config.env[variable]?.trim()) ||
    chatKey(config, baseUrl);
  return config.admit({ baseUrl, apiKey }).apiKey;
}

function chatKey({ layers, env }: Config, address: string): string | undefined {
  const chat = chooseServer(layers, env);
  if (originOf(chat.baseUrl) !== originOf(address)) return undefined;
  return credentialsFor(chat, layers, env).apiKey;
}

export interface Endpoint {
  model: string;
  post<T>(body: object, reply: ZodType<T>, signal?: AbortSignal): Promise<T>;
}

export function endpointFor(
  config: Config,
  http: HttpClient,
  service: 'embedding' | 'rerank',
): Endpoint | undefined {
  const setting = config.get((all) => all[service]);
  if (!setting) return undefined;
  const { model } = setting;
  const key = serviceKey(config, service);
  const url = urlOf(
    config.keyring.openAll(setting.baseUrl),
    service === 'rerank' ? '/rerank' : '/embeddings',
  );
  const name = `The ${service} server at ${url.origin}${url.pathname}`;
  let audited: Promise<void> | undefined;
  return {
    model,
    async post(body, reply, signal) {
      const server = url.origin + url.pathname;
      // A trail that cannot be written is reported by the session.
      audited ??= new AuditTrail(config.folders)
        .record({
          event: 'server',
          server,
          model,
        })
        .catch(() => {});
      await audited;
      const response = await http.fetch(url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          ...(key && { authorization: `Bearer ${key}` }),
        },
        body: JSON.stringify({ model, ...body }),
        signal: withinMs(TIME_LIMIT_MS, signal),
      });
      if (!response.ok) throw await refusal(name, response, key);
      const answer = await response.json().catch((error) => {
        if (!(error instanceof SyntaxError)) throw error;
      });
      const parsed = reply.safeParse(answer);
      if (parsed.success) return parsed.data;
      throw new Error(`${name} gave an answer of the wrong form.`);
    },
  };
}

/** The setting may name the route itself. */
function urlOf(baseUrl: string, route: string): URL {
  const url = new URL(baseUrl);
  const path = url.pathname.replace(/\/+$/, '');
  url.pathname = path.endsWith(route) ? path : path + route;
  return url;
}

async function refusal(
  name: string,
  response: Response,
  key?: string,
): Promise<Error> {
  const { status } = response;
  const body = await response.text();
  const complaint = (key ? body.replaceAll(key, '[key]') : body)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, MAX_COMPLAINT);
  // llama.cpp answers 500 to an input that is too long.
  const isTooLarge =
    status === 413 ||
    ([400, 422, 500].includes(status) && SIZE_COMPLAINT.test(body));
  return new (isTooLarge ? TooLarge : Error)(
    `${name} answered ${status}: ${complaint}`,
  );
}
