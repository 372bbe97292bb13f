import { messageOf } from '../../../platform/errors.ts';
import { NetworkError } from '../../../platform/http/errors.ts';
import { createHttpClient, type HttpClient } from '../../../platform/http.ts';
import { withinMs } from '../../../platform/signals.ts';
import {
  type ChosenEndpoint,
  resolveEndpoint,
} from '../../../services/config/endpoint.ts';
import type { Config } from '../../../services/config/index.ts';
import { Locked } from '../../../services/config/keyring.ts';
import type { ProviderSettings } from '../../../services/config/schema.ts';
import { shownAddress, withVersion } from '../../../services/llm/address.ts';
import { chatModels, findModels } from '../../../services/llm/discover.ts';
import {
  NO_TOOL_CALL,
  prove,
  windowWarning,
} from '../../../services/llm/proof.ts';
import { ModelError } from '../../../services/llm/provider.ts';
import { createRedactor } from '../../../services/secrets/redact.ts';
import { findProvider, layersFor, serverOf } from './list.ts';
import { type Report, UNNAMED } from './schemas.ts';

/** A local server may have to load the model first. */
const TEST_LIMIT_MS = 120_000;
/** A shorter one would match ordinary words. */
const SHORTEST_SECRET = 6;

export interface Finding extends Report {
  /** What is worth keeping in the provider's entry. */
  learned?: ProviderSettings;
}

type Note = Report['notes'][number];

export function importModels(config: Config, name: string): Promise<Finding> {
  return attempt(config, name, async (endpoint, http, model) => {
    const { baseUrl, names } = await findModels(endpoint, http);
    const models = [...new Set(chatModels(names))];
    if (models.length === 0)
      return failure(
        'The server lists no chat model.',
        'Type its name in Edit.',
      );
    const notes: Note[] = [
      { level: 'success', text: `Models found: ${models.length}` },
    ];
    // Ollama lists `name:latest` for a model that also answers to `name`.
    const keeps =
      model && names.some((one) => [model, `${model}:latest`].includes(one));
    const learned: ProviderSettings = {
      models,
      ...(!keeps && { model: models[0] }),
    };
    if (model && !keeps) {
      const text = `The server does not list ${model}, so ${models[0]} is chosen.`;
      notes.push({ level: 'warning', text });
    }
    if (baseUrl !== endpoint.baseUrl) {
      // The address that answered has its sealed parts open.
      learned.baseUrl = withVersion(serverOf(config, name).baseUrl ?? baseUrl);
      const text = `The address lacked /v1: using ${shownAddress(baseUrl)}`;
      notes.push({ level: 'info', text });
    }
    return { ok: true, notes, models, learned };
  });
}

export function testProvider(
  config: Config,
  name: string,
  stop: AbortSignal,
): Promise<Finding> {
  return attempt(config, name, async (endpoint, http, model) => {
    if (!model)
      return failure(
        'No model is chosen.',
        'Import the models, or type a name in Edit.',
      );
    const signal = withinMs(TEST_LIMIT_MS, stop);
    const { toolCalls, window: stated } = await prove(endpoint, http, {
      signal,
    });
    if (!toolCalls) return failure(NO_TOOL_CALL);
    const inText = toolCalls === 'text';
    const window = endpoint.contextWindow ?? stated;
    const warning = windowWarning(window, endpoint.preset);
    const text = `It replies, and calls tools${inText ? ' in text' : ''}.`;
    const notes: Note[] = [
      { level: 'success', text },
      warning
        ? { level: 'warning', text: warning }
        : { level: 'success', text: `Context window: ${window} tokens` },
    ];
    if (stated && window && window > stated) {
      const text = `The server states a window of only ${stated} tokens.`;
      notes.push({ level: 'warning', text });
    }
    return { ok: true, notes, learned: inText ? { toolCalls } : undefined };
  });
}

/** Connects only to a saved address, so no request can redirect a key. */
async function attempt(
  config: Config,
  name: string,
  work: (
    endpoint: ChosenEndpoint,
    http: HttpClient,
    model?: string,
  ) => Promise<Finding>,
): Promise<Finding> {
  const { model, inForce } = findProvider(config, name);
  let endpoint: ChosenEndpoint | undefined;
  try {
    // Models are listed before one is chosen.
    const settings = { model: model ?? 'none' };
    const layers = layersFor(config, inForce ? UNNAMED : name);
    endpoint = config.admit(
      resolveEndpoint([...layers, { kind: 'flags', settings }], config.env),
    );
    return await work(endpoint, createHttpClient(config.httpOptions()), model);
  } catch (error) {
    const redact = createRedactor([
      ...config.secrets(),
      ...secretsOf(endpoint),
    ]);
    return failure(redact(messageOf(error)), adviceFor(error, endpoint));
  }
}

function adviceFor(
  error: unknown,
  endpoint?: ChosenEndpoint,
): string | undefined {
  if (error instanceof Locked) return 'Unlock the keys with your passphrase.';
  if (error instanceof ModelError && error.kind === 'auth') {
    return endpoint?.apiKey
      ? 'The server refused the key. Enter another in Edit.'
      : 'The server needs a key. Enter one in Edit.';
  }
  if (messageOf(error).includes('caFile'))
    return 'Name your company’s CA file as "caFile" in config.json.';
  return error instanceof NetworkError || error instanceof ModelError
    ? 'Check that the server is running, and the address and model in Edit.'
    : undefined;
}

/** Servers quote what they refuse, the address included. */
function secretsOf(endpoint?: ChosenEndpoint): string[] {
  if (!endpoint) return [];
  const { username, password, searchParams } = new URL(endpoint.baseUrl);
  return [endpoint.apiKey ?? '', username, password, ...searchParams.values()]
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .filter((secret) => secret.length >= SHORTEST_SECRET);
}

function failure(cause: string, advice?: string): Finding {
  const notes: Note[] = [{ level: 'danger', text: cause }];
  if (advice) notes.push({ level: 'info', text: advice });
  return { ok: false, notes };
}
