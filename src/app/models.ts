import { UsageError } from '../platform/errors.ts';
import type { HttpClient } from '../platform/http.ts';
import type { Bot } from '../protocol/bot.ts';
import type { SavedServer } from '../protocol/identity.ts';
import type { Config } from '../services/config/index.ts';
import { chooseServer } from '../services/config/server.ts';
import { createModel } from '../services/llm/index.ts';
import { findModelFiles, type ModelFile } from '../services/llm/local/files.ts';
import type { LocalRunner } from '../services/llm/local/runner.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model } from '../services/llm/model.ts';
import {
  configuredServers,
  findServer,
  providerNames,
} from './identity/servers.ts';

/** The green folder's own models. A configured server comes before them. */
export function localModelFiles({ folders, layers, env }: Config): ModelFile[] {
  const { baseUrl, provider } = chooseServer(layers, env);
  if (baseUrl || provider || !folders.green) return [];
  return findModelFiles(folders.installDir);
}

/** For a session that has no model to talk to. Whatever asks it is told why. */
export function unavailableModel(reason: unknown, name = 'none'): Model {
  return {
    name,
    contextWindow: DEFAULT_CONTEXT_WINDOW,
    provider: { complete: () => Promise.reject(reason) },
  };
}

/** Gives each session its model, and owns the server of a local one. */
export class Models {
  private runner: LocalRunner | undefined;

  constructor(
    /** A server replaces it when the settings change. */
    public config: Config,
    private readonly http: HttpClient,
  ) {}

  /** The model of a new session: the bot's, or else the configured one. */
  async choose(cwd: string, bot?: Bot): Promise<Model> {
    const { config, http } = this;
    const { provider, model } = bot ?? {};
    if (!provider && localModelFiles(config).length > 0)
      return this.local(cwd, model);
    // The name of a removed provider must not fall through to a preset's address.
    if (provider && !bot?.preset && !providerNames(config).includes(provider))
      throw new UsageError(
        `This bot's provider, "${provider}", has been removed. Choose another on the Bots page.`,
      );
    const choice = { ...(provider && { provider }), ...(model && { model }) };
    return createModel(config.endpoint(choice), http);
  }

  /** The model of a stored session. Throws if its server is no longer configured. */
  async restore(saved: SavedServer, cwd: string, bot?: Bot): Promise<Model> {
    const { config, http } = this;
    const { provider, address, model } = saved;
    if (!address) return this.local(cwd, model);
    const found = findServer(configuredServers(config, bot), saved);
    if (found)
      return createModel(config.endpoint({ ...found.choice, model }), http);
    const name = provider ? `${provider} (${address})` : address;
    throw new UsageError(
      `The provider of this session, ${name}, is no longer configured.`,
    );
  }

  private async local(cwd: string, model?: string): Promise<Model> {
    const { config, http } = this;
    const { installDir } = config.folders;
    const files = findModelFiles(installDir);
    if (files.length === 0)
      throw new UsageError(`The model ${model} is no longer in this folder.`);
    const { LocalRunner } = await import('../services/llm/local/runner.ts');
    const place = { installDir, cwd, env: config.commandEnv() };
    this.runner ??= new LocalRunner(files, place, http);
    // What is said of a configured server does not apply to this one.
    const settings =
      localModelFiles(config).length > 0
        ? chooseServer(config.layers, config.env)
        : {};
    return this.runner.model({ ...settings, ...(model && { model }) });
  }

  async close(): Promise<void> {
    await this.runner?.close();
  }
}
