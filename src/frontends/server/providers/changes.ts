import { UsageError } from '../../../platform/errors.ts';
import { changesFor, userSettings } from '../../../services/config/choice.ts';
import { credentialsFor } from '../../../services/config/credentials.ts';
import type { Config } from '../../../services/config/index.ts';
import { storedKey } from '../../../services/config/key-storage.ts';
import {
  editSettings,
  type SettingChange,
} from '../../../services/config/save.ts';
import type {
  Layer,
  ProviderSettings,
} from '../../../services/config/schema.ts';
import {
  chooseServer,
  originOf,
  presetAddress,
  providerEntry,
} from '../../../services/config/server.ts';
import { sealKeysIn } from '../../../services/config/written-keys.ts';
import {
  type Address,
  readAddress,
  shownAddress,
} from '../../../services/llm/address.ts';
import { presetForUrl, presets } from '../../../services/llm/presets.ts';
import { HttpError } from '../route.ts';
import { findProvider, namesIn, serverOf } from './list.ts';
import { type NewProvider, type ProviderEdit, UNNAMED } from './schemas.ts';

const NO_SECRETS = {
  apiKey: undefined,
  apiKeyEnv: undefined,
  headers: undefined,
};

/** The first provider becomes the default. */
export function adding(config: Config, given: NewProvider): SettingChange[] {
  if (given.preset && !Object.hasOwn(presets, given.preset))
    throw new UsageError(`There is no preset "${given.preset}".`);
  const typed = given.address ?? presetAddress(given.preset ?? '', config.env);
  const { baseUrl, api } = allowedAddress(config, typed ?? '');
  const preset = given.preset ?? presetForUrl(baseUrl);
  const name = given.name ?? preset ?? new URL(baseUrl).host;
  const chosen = config.all(({ provider }) => (provider ? [provider] : []));
  if ([...namesIn(config), ...chosen].includes(name) || name in {})
    throw new HttpError(409, `The name "${name}" is taken. Choose another.`);
  const value: ProviderSettings = {
    preset,
    baseUrl: storedAddress(config, baseUrl, given.passphrase),
    ...fieldsOf(config, given),
    api: given.api ?? api ?? presets[preset ?? '']?.api ?? 'chat',
  };
  const { provider, baseUrl: inForce } = serverOf(config, UNNAMED);
  const changes: SettingChange[] = [{ path: ['providers', name], value }];
  if (!provider && !inForce) changes.push({ path: ['provider'], value: name });
  return changes;
}

export function editing(
  config: Config,
  name: string,
  given: ProviderEdit,
): SettingChange[] {
  if (!findProvider(config, name).editable) throw notYours(name);
  const moved = moving(config, name, given);
  const fields = { ...moved, ...fieldsOf(config, given) };
  // A stored key must not follow an address that comes from a variable.
  if (fields.apiKey) fields.baseUrl ??= serverOf(config, name).baseUrl;
  return setting(config, name, fields);
}

export function removing(config: Config, name: string): SettingChange[] {
  if (!findProvider(config, name).removable) throw notYours(name);
  const entry = name === UNNAMED ? [] : [{ path: ['providers', name] }];
  if (!ownsTopLevel(config, name)) return entry;
  const keys = ['provider', 'baseUrl', 'api', 'model', 'contextWindow'];
  const all = [...keys, 'toolCalls', ...Object.keys(NO_SECRETS)];
  return [...entry, ...all.map((key) => ({ path: [key] }))];
}

export function choosing(config: Config, name: string): SettingChange[] {
  const { problem, inForce } = findProvider(config, name);
  if (problem) throw new UsageError(problem);
  if (inForce) return [];
  const { baseUrl, toolCalls } = serverOf(config, name);
  const changes = changesFor(config, {
    name,
    settings: { baseUrl, toolCalls },
  });
  // A copy of a baked address would outlive the team's next change to it.
  return providerEntry(config.layers, name).baseUrl
    ? changes.filter(({ path }) => path[1] !== name)
    : changes;
}

/** Writes each field where it takes effect: the top level wins over an entry. */
export function setting(
  config: Config,
  name: string,
  fields: ProviderSettings,
): SettingChange[] {
  // The user's file must not mix facts of this server with those of another.
  if (name === UNNAMED && !findProvider(config, name).editable) return [];
  const top = ownsTopLevel(config, name) ? userSettings(config) : {};
  return Object.entries(fields).flatMap(([key, value]) => {
    if (name === UNNAMED) return key === 'models' ? [] : { path: [key], value };
    const change = { path: ['providers', name, key], value };
    return key in top ? [change, { path: [key] }] : change;
  });
}

/** A key given with no address serves whichever server is in force. */
export function refuseStrayKey(config: Config, changes: SettingChange[]): void {
  const text = editSettings(JSON.stringify(userSettings(config)), changes);
  const { layers, env } = config;
  const next: Layer[] = [
    ...layers.filter(({ kind }) => kind === 'baked'),
    { kind: 'user', settings: JSON.parse(text) },
    ...layers.filter(({ kind }) => kind !== 'baked' && kind !== 'user'),
  ];
  const [before, after] = [chooseServer(layers, env), chooseServer(next, env)];
  const [from, to] = [originOf(before.baseUrl), originOf(after.baseUrl)];
  if (!from || !to || from === to) return;
  const { apiKey } = credentialsFor(after, next, env);
  const giver = layers.find(
    ({ kind, settings }) => kind !== 'user' && settings.apiKey === apiKey,
  );
  if (!apiKey || !giver) return;
  throw new UsageError(
    `The key in ${giver.path ?? 'MINICODE_API_KEY'} would be sent to ${to}. Remove it there first.`,
  );
}

/** What was given for one origin is dropped on the way to another. */
function moving(
  config: Config,
  name: string,
  { address: typed, passphrase }: ProviderEdit,
): ProviderSettings {
  const { baseUrl: old } = serverOf(config, name);
  // What was shown lacks the query and credentials, which are to stay.
  if (!typed || (old && typed === shownAddress(old))) return {};
  const baseUrl = storedAddress(
    config,
    allowedAddress(config, typed).baseUrl,
    passphrase,
  );
  if (originOf(baseUrl) === originOf(old)) return { baseUrl };
  return { ...NO_SECRETS, models: undefined, toolCalls: undefined, baseUrl };
}

function fieldsOf(config: Config, given: ProviderEdit): ProviderSettings {
  const { api, model, contextWindow, apiKey, passphrase } = given;
  return {
    ...(api && { api }),
    ...(model !== undefined && { model: model || undefined }),
    ...(contextWindow !== undefined && {
      contextWindow: contextWindow ?? undefined,
    }),
    ...(apiKey !== undefined && {
      apiKey: apiKey ? storedKey(config, apiKey, passphrase) : undefined,
      apiKeyEnv: undefined,
    }),
  };
}

/** A key in an address, as its password or in its query, is sealed like any other. */
function storedAddress(
  config: Config,
  baseUrl: string,
  passphrase?: string,
): string {
  const sealed = sealKeysIn(JSON.stringify({ baseUrl }), (key) =>
    storedKey(config, key, passphrase),
  );
  return JSON.parse(sealed).baseUrl;
}

function allowedAddress({ policy }: Config, typed: string): Address {
  const address = readAddress(typed);
  if (!address)
    throw new UsageError('Give an address such as http://localhost:8080/v1.');
  policy.checkEndpoint(address.baseUrl);
  return address;
}

/** Whether the top level of the user's file speaks of this server. */
function ownsTopLevel(config: Config, name: string): boolean {
  if (name === UNNAMED) return true;
  const files = config.layers.filter(
    ({ kind }) => kind === 'baked' || kind === 'user',
  );
  const { provider, baseUrl } = chooseServer(files, config.env);
  return provider === name && baseUrl === serverOf(config, name).baseUrl;
}

function notYours(name: string): HttpError {
  return new HttpError(
    409,
    `"${name}" is not from your config.json. Change it where it is set.`,
  );
}
