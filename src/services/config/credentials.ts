import type { Environment } from '../../platform/host.ts';
import { presetForUrl, presets } from '../llm/presets.ts';
import { isSecretValue } from '../secrets/settings.ts';
import { VARIABLES } from './layers.ts';
import type { Layer, ProviderSettings } from './schema.ts';
import {
  chooseServer,
  originOf,
  presetAddress,
  type Server,
} from './server.ts';

export interface ServerCredentials {
  apiKey?: string;
  bearer?: boolean;
  headers?: Record<string, string>;
}

/**
 * A key belongs to the address that was in force where the key was given, and
 * is sent nowhere else, whatever a stronger layer does to the address.
 */
export function credentialsFor(
  server: Server,
  layers: readonly Layer[],
  env: Environment,
): ServerCredentials {
  const origin = originOf(server.baseUrl);
  const own = layers
    .flatMap((layer, index) =>
      holders(layer, server).map((holder) => ({ ...holder, layer, index })),
    )
    .filter(
      ({ index, provider }) => ownerOf(layers, index, provider, env) === origin,
    )
    .reverse();
  const headers = own.find(({ settings }) => settings.headers)?.settings
    .headers;
  const apiKey = own
    .map(({ settings, layer }) => keyOf(settings, layer, env))
    .find(Boolean);
  return { headers, ...(apiKey ? { apiKey } : presetKey(server, layers, env)) };
}

interface KeySource {
  settings: ProviderSettings;
  /** Set for an entry of `providers`. */
  provider?: string;
}

function holders({ settings }: Layer, { provider }: Server): KeySource[] {
  const entry = provider ? settings.providers?.[provider] : undefined;
  return [
    { settings },
    ...(entry ? [{ settings: entry, provider }] : []),
  ].filter(({ settings: one }) => one.apiKey || one.apiKeyEnv || one.headers);
}

/** The origin that the secrets of `layers[index]` belong to. */
function ownerOf(
  layers: readonly Layer[],
  index: number,
  provider: string | undefined,
  env: Environment,
): string | undefined {
  const kind = layers[index]?.kind;
  const originIn = (some: readonly Layer[]): string | undefined =>
    originOf(chooseServer(some, env).baseUrl);
  const inForce = layers.slice(0, index + 1);
  // A project has no say in where anyone else's key goes.
  const below = kind === 'project' ? inForce : withoutProject(inForce);
  return (
    originIn(provider ? choosing(provider, below) : below) ??
    originIn(withoutProject(layers)) ??
    (kind === 'environment' || kind === 'project'
      ? originIn(layers)
      : undefined)
  );
}

function choosing(provider: string, layers: readonly Layer[]): Layer[] {
  const entries = layers.map(({ kind, settings }) => ({
    kind,
    settings:
      settings.provider === provider
        ? settings
        : { providers: settings.providers },
  }));
  return [{ kind: 'flags', settings: { provider } }, ...entries];
}

function withoutProject(layers: readonly Layer[]): Layer[] {
  return layers.filter(({ kind }) => kind !== 'project');
}

function keyOf(
  { apiKey, apiKeyEnv }: ProviderSettings,
  { kind }: Layer,
  env: Environment,
): string | undefined {
  // A project could otherwise name any variable of the user's.
  if (apiKey || !apiKeyEnv || kind === 'project') return apiKey;
  return env[apiKeyEnv]?.trim();
}

/** A vendor's own variable, such as OPENAI_API_KEY, serves only that vendor. */
function presetKey(
  { preset, baseUrl }: Server,
  layers: readonly Layer[],
  env: Environment,
): ServerCredentials {
  if (!preset) return {};
  const address = presetAddress(preset, env);
  const usual = presets[preset]?.baseUrl;
  const belongs =
    originOf(address ?? chooseServer(withoutProject(layers), env).baseUrl) ===
      originOf(baseUrl) ||
    (address === usual && usual !== undefined && isVendorHost(preset, baseUrl));
  const { keyVariables = [], hostKeyVariables } = presets[preset] ?? {};
  const preferred = hostKeyVariables?.[URL.parse(baseUrl ?? '')?.host ?? ''];
  const variable = [preferred, ...keyVariables].find(
    (name) => name && env[name]?.trim(),
  );
  if (!belongs || !variable) return {};
  return {
    apiKey: env[variable]?.trim(),
    bearer: variable.endsWith('_AUTH_TOKEN'),
  };
}

function isVendorHost(preset: string, baseUrl = ''): boolean {
  return /^https:/i.test(baseUrl) && presetForUrl(baseUrl) === preset;
}

const OWN_VARIABLES = [VARIABLES.apiKey, 'MINICODE_PASSPHRASE'];

/** The variables in which minicode looks for a key. */
function keyVariables(layers: readonly Layer[]): string[] {
  return [
    ...OWN_VARIABLES,
    'TAVILY_API_KEY',
    'EXA_API_KEY',
    ...Object.values(presets).flatMap((preset) => preset.keyVariables),
    ...allHolders(layers).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []),
  ];
}

function allHolders(layers: readonly Layer[]): ProviderSettings[] {
  return layers.flatMap(({ settings }) => [
    settings,
    ...Object.values(settings.providers ?? {}),
    settings.webSearch ?? {},
    settings.embedding ?? {},
    settings.rerank ?? {},
    settings.qdrant ?? {},
  ]);
}

/** Shorter ones are dummies for local servers, such as `ollama`. */
export const MIN_SECRET_LENGTH = 12;

/** Every key that minicode knows of. */
export function knownSecrets(
  layers: readonly Layer[],
  env: Environment,
): string[] {
  const values = [
    ...keyVariables(layers).map((name) => env[name]?.trim()),
    // A short one can be told only by its name, as in a listing of /proc.
    ...OWN_VARIABLES.map((name) => env[name] && `${name}=${env[name]}`),
    ...allHolders(layers).map(({ apiKey }) => apiKey),
    ...allHolders(layers)
      .flatMap(({ headers = {} }) => Object.entries(headers))
      .filter(([name, value]) => isSecretValue(name, value))
      .map(([, value]) => value.split(' ').at(-1)),
  ];
  return [...new Set(values)].filter(
    (value): value is string => (value?.length ?? 0) >= MIN_SECRET_LENGTH,
  );
}

/** `env` without minicode's keys, under whatever name. */
export function withoutSecrets(
  layers: readonly Layer[],
  env: Environment,
): Environment {
  const names = new Set(keyVariables(layers).map((name) => name.toUpperCase()));
  const secrets = knownSecrets(layers, env);
  const kept = Object.entries(env).filter(
    ([name, value]) =>
      !names.has(name.toUpperCase()) &&
      !secrets.some((secret) => value?.includes(secret)),
  );
  return Object.fromEntries(kept);
}
