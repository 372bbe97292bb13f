import { UsageError } from '../../platform/errors.ts';
import type { Environment } from '../../platform/host.ts';
import { apiAt, findPreset, presetForUrl, presets } from '../llm/presets.ts';
import type { Layer, ProviderSettings, Settings } from './schema.ts';

/** The server that some layers choose, and all that they say about it. */
export interface Server extends Omit<ProviderSettings, Secret> {
  provider?: string;
}

/** Never merged with the rest: see `credentials.ts`. */
type Secret = 'apiKey' | 'apiKeyEnv' | 'headers';

/** Where other programs keep the address that goes with a preset's key. */
const URL_VARIABLES: Readonly<Record<string, string>> = {
  openai: 'OPENAI_BASE_URL',
  anthropic: 'ANTHROPIC_BASE_URL',
};

export function chooseServer(
  layers: readonly Layer[],
  env: Environment,
): Server {
  let chosen: Server = {};
  for (const { settings } of layers) {
    if (switchesServer(chosen, settings, layers, env))
      chosen = preferences(chosen);
    const entry = settings.provider
      ? providerEntry(layers, settings.provider)
      : {};
    const own =
      chosen.provider &&
      !settings.provider &&
      settings.providers?.[chosen.provider];
    chosen = {
      ...chosen,
      ...facts(entry),
      ...facts(own || {}),
      ...facts(settings),
    };
  }
  return complete(chosen, env);
}

/** All that the layers say under `providers.<name>`. */
export function providerEntry(
  layers: readonly Layer[],
  name: string,
): ProviderSettings {
  return Object.assign(
    {},
    ...layers.map(({ settings }) => settings.providers?.[name]),
  );
}

export function presetAddress(
  preset: string,
  env: Environment,
): string | undefined {
  return env[URL_VARIABLES[preset] ?? '']?.trim() || presets[preset]?.baseUrl;
}

export function originOf(url: string | undefined): string | undefined {
  return url === undefined ? undefined : URL.parse(url)?.origin;
}

/** What was said of one server must not be applied to the next. */
function switchesServer(
  chosen: Server,
  next: Settings,
  layers: readonly Layer[],
  env: Environment,
): boolean {
  if (!chosen.provider && !chosen.baseUrl) return false;
  if (next.provider) {
    const hasAddress = providerEntry(layers, next.provider).baseUrl;
    return (
      next.provider !== chosen.provider &&
      Boolean(chosen.provider || next.model || hasAddress)
    );
  }
  return (
    Boolean(next.baseUrl && next.model && chosen.model) &&
    originOf(next.baseUrl) !== originOf(complete(chosen, env).baseUrl)
  );
}

function preferences({ temperature, topP }: Server): Server {
  return { temperature, topP };
}

function facts(settings: Settings & ProviderSettings): Server {
  const entries = SERVER_KEYS.filter((key) => settings[key] !== undefined).map(
    (key) => [key, settings[key]],
  );
  return Object.fromEntries(entries);
}

const SERVER_KEYS = [
  'provider',
  'preset',
  'baseUrl',
  'api',
  'model',
  'contextWindow',
  'maxOutputTokens',
  'temperature',
  'topP',
  'reasoningEffort',
  'stream',
  'streamIdleSeconds',
  'toolCalls',
  'smallModel',
] as const satisfies (keyof Server)[];

/** Fills in what a preset knows. */
function complete(server: Server, env: Environment): Server {
  const named = findPreset(server.preset ?? server.provider ?? '');
  if (server.preset && !named) throw unknownProvider(server.preset, []);
  const baseUrl = server.baseUrl ?? (named && presetAddress(named, env));
  const api = server.api ?? apiAt(baseUrl ?? '') ?? presets[named ?? '']?.api;
  const preset = named ?? (baseUrl ? presetForUrl(baseUrl) : undefined);
  return { ...server, baseUrl, api, preset };
}

export function unknownProvider(name: string, own: string[]): UsageError {
  const names = [...new Set([...own, ...Object.keys(presets)])].join(', ');
  return new UsageError(`Unknown provider "${name}". Choose one of: ${names}.`);
}
