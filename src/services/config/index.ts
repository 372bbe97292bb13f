import { type Folders, locateFolders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { withoutSecrets } from './credentials.ts';
import { type ChosenEndpoint, resolveEndpoint } from './endpoint.ts';
import { loadLayers, strongest } from './layers.ts';
import type { Layer, Settings } from './schema.ts';

/** The settings in force, and where each came from. */
export class Config {
  constructor(
    readonly folders: Folders,
    readonly env: Environment,
    /** Weakest first. */
    readonly layers: readonly Layer[],
  ) {}

  get<T>(pick: (settings: Settings) => T | undefined): T | undefined {
    return strongest(this.layers, pick);
  }

  /** Throws a `UsageError` that says what is missing. */
  endpoint(): ChosenEndpoint {
    return resolveEndpoint(this.layers, this.env);
  }

  /** The environment for child processes. */
  commandEnv(): Environment {
    return withoutSecrets(this.layers, this.env);
  }
}

export async function loadConfig(
  flags: Settings = {},
  env: Environment = { ...process.env },
): Promise<Config> {
  const folders = locateFolders(env);
  return new Config(folders, env, await loadLayers(folders, env, flags));
}
