import type { Bot } from '../../protocol/bot.ts';
import type { SavedServer } from '../../protocol/identity.ts';
import type { Origin } from '../../protocol/message.ts';
import type { Config } from '../../services/config/index.ts';
import type { Settings } from '../../services/config/schema.ts';
import {
  chooseServer,
  originOf,
  providerEntry,
} from '../../services/config/server.ts';
import { shownAddress } from '../../services/llm/address.ts';
import { findModelFiles } from '../../services/llm/local/files.ts';
import type { Model } from '../../services/llm/model.ts';

const OWN_SERVER_HOST = /^127\.0\.0\.1:/;

/** A server that the configuration has now. */
export interface ConfiguredServer extends Partial<SavedServer> {
  address: string;
  /** The settings that choose it. */
  choice: Settings;
}

export function providerNames(config: Config): string[] {
  return [...new Set(config.all((all) => Object.keys(all.providers ?? {})))];
}

/** The one in force, then the entries of `providers`, then the preset that `bot` names. */
export function configuredServers(
  config: Config,
  bot?: Bot,
): ConfiguredServer[] {
  const { layers, env } = config;
  const preset = bot?.preset && bot.provider;
  const named = [...providerNames(config), ...(preset ? [preset] : [])].map(
    (provider) => ({ provider, model: providerEntry(layers, provider).model }),
  );
  return [{}, ...named].flatMap((choice) => {
    try {
      const chosen = [...layers, { kind: 'flags', settings: choice } as const];
      const { provider, baseUrl, model } = chooseServer(chosen, env);
      if (!baseUrl) return [];
      return { provider, address: shownAddress(baseUrl), model, choice };
    } catch {
      // A broken entry is reported when somebody chooses it.
      return [];
    }
  });
}

/** A name alone is not enough, since it may have come to mean another server. */
export function findServer(
  servers: readonly ConfiguredServer[],
  { provider, address }: SavedServer,
): ConfiguredServer | undefined {
  return servers.find((one) =>
    provider && one.provider === provider
      ? originOf(one.address) === originOf(address)
      : !(provider && one.provider) && one.address === address,
  );
}

/** Nothing for a model that is behind no server. Of equals, `preferred` names it. */
export function serverOfModel(
  servers: readonly ConfiguredServer[],
  { name, endpoint, local }: Model,
  preferred?: string,
): SavedServer | undefined {
  if (local) return { model: name };
  if (!endpoint) return undefined;
  const address = shownAddress(endpoint.baseUrl);
  const there = servers.filter((one) => one.address === address);
  const { provider } =
    there.find((one) => one.provider === preferred) ?? there[0] ?? {};
  return { model: name, provider, address };
}

/** For a session that was stored with no identity: the server that last answered in it. */
export function serverOfReply(
  config: Config,
  { host, model }: Origin,
  bot?: Bot,
): SavedServer {
  const there = configuredServers(config, bot).filter(
    ({ address }) => URL.parse(address)?.host === host,
  );
  const found = there.find((one) => one.provider === bot?.provider) ?? there[0];
  if (found) return { model, provider: found.provider, address: found.address };
  const isOwn = OWN_SERVER_HOST.test(host) && ownModels(config).includes(model);
  return isOwn ? { model } : { model, address: host };
}

/** The names of the models in the green folder. */
export function ownModels({ folders }: Config): string[] {
  if (!folders.green) return [];
  return findModelFiles(folders.installDir).map(({ name }) => name);
}
