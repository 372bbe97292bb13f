import { createHttpClient, type HttpClient } from '../../platform/http.ts';
import { type ChosenEndpoint, resolveEndpoint } from './endpoint.ts';
import type { Config } from './index.ts';
import { parseJson } from './json-file.ts';
import { VARIABLES } from './layers.ts';
import { editSettings, type SettingChange } from './save.ts';
import {
  type Layer,
  type ProviderSettings,
  type Settings,
  settingsSchema,
} from './schema.ts';
import {
  chooseServer,
  originOf,
  presetAddress,
  providerEntry,
} from './server.ts';

/** A server that the user is choosing, and has not yet saved. */
export interface ServerChoice {
  /** For its entry in `providers`. Absent to amend what the files choose. */
  name?: string;
  settings: ProviderSettings;
  caFile?: string;
}

/** At the top level, these would override an entry of `providers`. */
const SERVER_KEYS = [
  'baseUrl',
  'api',
  'apiKey',
  'apiKeyEnv',
  'headers',
  'model',
  'contextWindow',
  'maxOutputTokens',
  'reasoningEffort',
  'stream',
  'streamIdleSeconds',
  'toolCalls',
  'smallModel',
] as const;

/** What to change in the user's file so that it chooses `choice`. */
export function changesFor(
  config: Config,
  choice: ServerChoice,
): SettingChange[] {
  const { name, settings, caFile } = choice;
  return [
    ...(name ? switchTo(config, name, settings) : amend(config, settings)),
    ...(caFile ? [{ path: ['caFile'], value: caFile }] : []),
  ];
}

/** The connection that saving would give, found without writing anything. */
export function preview(
  config: Config,
  choice: ServerChoice,
): { endpoint: ChosenEndpoint; http: HttpClient } {
  const { env } = config;
  const changes = changesFor(config, choice);
  const text = editSettings(JSON.stringify(userSettings(config)), changes);
  const apiKey = env[VARIABLES.apiKey]?.trim();
  const layers: Layer[] = [
    ...config.layers.filter(({ kind }) => kind === 'baked'),
    { kind: 'user', settings: parseJson(text, 'config.json', settingsSchema) },
    { kind: 'environment', settings: { apiKey } },
  ];
  // Models are listed before one is chosen.
  const model = chooseServer(layers, env).model ?? 'none';
  layers.push({ kind: 'flags', settings: { model } });
  const caFile = choice.caFile ?? config.get((all) => all.caFile);
  return {
    endpoint: config.admit(resolveEndpoint(layers, env)),
    http: createHttpClient({ ...config.httpOptions(), caFile }),
  };
}

/** The server in force, if any has an address. */
export function currentChoice(config: Config): ServerChoice | undefined {
  const { provider, ...server } = chooseServer(config.layers, config.env);
  if (!server.baseUrl) return undefined;
  const saved = chooseServer(ownFiles(config), config.env);
  if (saved.baseUrl === server.baseUrl) {
    return { settings: saved.model ? {} : { model: server.model } };
  }
  return { name: provider ?? new URL(server.baseUrl).host, settings: server };
}

/** The variables and files that will win over the user's file. */
export function overriders({ layers }: Config): string[] {
  return layers.flatMap(({ kind, path, settings }) => {
    const keys = (['provider', 'baseUrl', 'model', 'apiKey'] as const).filter(
      (key) => settings[key],
    );
    if (kind === 'environment') return keys.map((key) => VARIABLES[key]);
    return kind === 'project' && path && keys.length > 0 ? [path] : [];
  });
}

function amend(config: Config, settings: ProviderSettings): SettingChange[] {
  const { provider } = chooseServer(ownFiles(config), config.env);
  const user = userSettings(config);
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({
      path: provider && !(key in user) ? ['providers', provider, key] : [key],
      value,
    }));
}

function switchTo(
  config: Config,
  wanted: string,
  settings: ProviderSettings,
): SettingChange[] {
  const origin = originFor(config, wanted, settings);
  // A stored key must not come to serve another address, or a variable one.
  const name = freeName(
    config,
    wanted,
    (taken, entry) =>
      originFor(config, taken, entry) === origin &&
      Boolean(settings.baseUrl || !entry.apiKey),
  );
  const fields = { baseUrl: undefined, toolCalls: undefined, ...settings };
  // A baked address stays in force unless the entry has one of its own.
  if (
    config.layers.some((one) => one.kind === 'baked' && one.settings.baseUrl)
  ) {
    fields.baseUrl ??= presetAddress(settings.preset ?? '', config.env);
  }
  return [
    ...setAside(config),
    { path: ['provider'], value: name },
    ...Object.entries(fields).map(([key, value]) => ({
      path: ['providers', name, key],
      value,
    })),
  ];
}

/** Moves what the top level says of the old server to an entry of its own. */
function setAside(config: Config): SettingChange[] {
  const user = userSettings(config);
  const keys = SERVER_KEYS.filter((key) => user[key] !== undefined);
  if (keys.length === 0) return [];
  const { provider: _, ...old } = chooseServer(ownFiles(config), config.env);
  const moved = Object.fromEntries(keys.map((key) => [key, user[key]]));
  const name = freeName(config, 'previous', () => false);
  return [
    { path: ['providers', name], value: { ...old, ...moved } },
    ...keys.map((key) => ({ path: [key] })),
  ];
}

function freeName(
  { layers }: Config,
  wanted: string,
  mayShare: (name: string, entry: ProviderSettings) => boolean,
): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    const entry = providerEntry(layers, name);
    if (Object.keys(entry).length === 0 || mayShare(name, entry)) return name;
  }
}

function originFor(
  { env }: Config,
  provider: string,
  entry: ProviderSettings,
): string | undefined {
  const settings = { provider, providers: { [provider]: entry } };
  return originOf(chooseServer([{ kind: 'user', settings }], env).baseUrl);
}

function ownFiles({ layers }: Config): Layer[] {
  return layers.filter(({ kind }) => kind === 'baked' || kind === 'user');
}

export function userSettings({ layers }: Config): Settings {
  return layers.find(({ kind }) => kind === 'user')?.settings ?? {};
}
