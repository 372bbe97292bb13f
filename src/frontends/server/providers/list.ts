import { providerNames } from '../../../app/identity/servers.ts';
import { messageOf } from '../../../platform/errors.ts';
import { overriders } from '../../../services/config/choice.ts';
import { credentialsFor } from '../../../services/config/credentials.ts';
import type { Config } from '../../../services/config/index.ts';
import {
  keyState,
  passphraseNeeded,
} from '../../../services/config/key-storage.ts';
import type { Layer } from '../../../services/config/schema.ts';
import {
  chooseServer,
  providerEntry,
  type Server,
} from '../../../services/config/server.ts';
import { shownAddress } from '../../../services/llm/address.ts';
import { presets } from '../../../services/llm/presets.ts';
import { createRedactor } from '../../../services/secrets/redact.ts';
import { HttpError } from '../route.ts';
import { type ProviderList, type ProviderView, UNNAMED } from './schemas.ts';

export function listProviders(config: Config): ProviderList {
  const redact = createRedactor(config.secrets());
  return {
    providers: redact(namesIn(config).map((name) => describe(config, name))),
    presets: Object.entries(presets)
      .filter(([, { baseUrl }]) => !baseUrl || config.policy.allows(baseUrl))
      .map(([id, { label, api, baseUrl }]) => ({
        id,
        label,
        api,
        address: baseUrl,
      })),
    overriders: overriders(config),
    passphrase: passphraseNeeded(config),
  };
}

export function findProvider(config: Config, name: string): ProviderView {
  if (namesIn(config).includes(name)) return describe(config, name);
  throw new HttpError(404, `There is no provider "${name}".`);
}

export function namesIn(config: Config): string[] {
  const inForce = nameInForce(config);
  return [...(inForce === UNNAMED ? [UNNAMED] : []), ...providerNames(config)];
}

/** All that the settings say of the server that goes by `name`. */
export function serverOf(config: Config, name: string): Server {
  return chooseServer(layersFor(config, name), config.env);
}

/** The layers as they would be with `name` chosen. */
export function layersFor({ layers }: Config, name: string): readonly Layer[] {
  if (name === UNNAMED) return layers;
  const { model } = providerEntry(layers, name);
  return [...layers, { kind: 'flags', settings: { provider: name, model } }];
}

function nameInForce(config: Config): string | undefined {
  const { provider = '', baseUrl } = chooseServer(config.layers, config.env);
  if (!baseUrl) return undefined;
  const isEntry =
    providerNames(config).includes(provider) &&
    serverOf(config, provider).baseUrl === baseUrl;
  return isEntry ? provider : UNNAMED;
}

function describe(config: Config, name: string): ProviderView {
  const source = sourceOf(config, name);
  const known = {
    name,
    source,
    models: providerEntry(config.layers, name).models ?? [],
    editable: source === 'user' || (source === 'baked' && name !== UNNAMED),
    removable: source === 'user',
    inForce: false,
    api: 'chat',
    key: 'none',
  } satisfies ProviderView;
  let view: ProviderView = known;
  try {
    const inForce = nameInForce(config) === name;
    const layers = layersFor(config, inForce ? UNNAMED : name);
    const server = chooseServer(layers, config.env);
    const { preset, baseUrl, api = 'chat', model, contextWindow } = server;
    const { apiKey } = credentialsFor(server, layers, config.env);
    view = { ...known, inForce, preset, api, model, contextWindow };
    view.key = keyState(config, apiKey);
    if (!baseUrl) return { ...view, problem: 'It has no address.' };
    view.address = shownAddress(baseUrl);
    config.policy.checkEndpoint(baseUrl);
    return view;
  } catch (error) {
    return { ...view, problem: messageOf(error) };
  }
}

function sourceOf({ layers }: Config, name: string): Layer['kind'] {
  const giver =
    name === UNNAMED
      ? layers.findLast(({ settings }) => settings.baseUrl || settings.provider)
      : layers.find(({ settings }) => settings.providers?.[name]);
  return giver?.kind ?? 'user';
}
