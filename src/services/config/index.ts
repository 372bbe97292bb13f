/**
 * Configuration is read once, as layers: the baked file, the user's, a trusted
 * project's, the environment and the flags. The strongest that has a key wins.
 *
 * - Reading: layers.ts gathers them, and json-file.ts parses each against
 *   schema.ts. project.ts decides what of a project is trusted, and
 *   claude-settings.ts reads Claude Code's files, and host-settings.ts finds
 *   those of this computer. policy.ts limits them all.
 * - The model server: server.ts works out which one the layers choose,
 *   credentials.ts which key may go there, and endpoint.ts joins the two.
 * - Keys on a stick: seal.ts encrypts one, and keyring.ts holds the passphrase.
 *   written-keys.ts and stick-keys.ts find and seal those written by hand.
 * - data-folder.ts finds the data folder, and opens its vault if it is one.
 * - Writing: save.ts edits a file and keeps its comments. choice.ts says what
 *   to change for a newly chosen server.
 */

import type { Folders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import type { HttpOptions } from '../../platform/http.ts';
import { realPath } from '../../platform/paths.ts';
import type { SandboxOptions } from '../../platform/sandbox/index.ts';
import type { Language } from '../../protocol/language.ts';
import { knownSecrets, withoutSecrets } from './credentials.ts';
import { openDataFolder } from './data-folder.ts';
import { type ChosenEndpoint, resolveEndpoint } from './endpoint.ts';
import { Keyring } from './keyring.ts';
import { type LoadedLayer, loadLayers, strongest } from './layers.ts';
import { sandboxSettings } from './openings.ts';
import { Policy } from './policy.ts';
import { Project } from './project.ts';
import type { Layer, Settings } from './schema.ts';

/** The settings in force, and where each came from. */
export class Config {
  constructor(
    readonly folders: Folders,
    readonly project: Project,
    readonly env: Environment,
    /** Weakest first. */
    readonly layers: readonly LoadedLayer[],
    readonly policy = new Policy(),
    readonly keyring = new Keyring(env.MINICODE_PASSPHRASE || undefined),
    /** False where a program wants nothing configured from disk. */
    readonly readsFiles = true,
  ) {
    keyring.attachVault(folders.dataDir);
    const { secrets } = keyring;
    secrets.push(
      ...knownSecrets(layers, env).filter((one) => !secrets.includes(one)),
    );
  }

  get<T>(pick: (settings: Settings) => T | undefined): T | undefined {
    return strongest(this.layers, pick);
  }

  /** A list that every layer adds to, weakest first. */
  all<T>(pick: (settings: Settings) => readonly T[] | undefined): T[] {
    return this.layers.flatMap(({ settings }) => pick(settings) ?? []);
  }

  /** The setting, else the locale's. */
  language(): Language {
    const { LC_ALL, LC_MESSAGES, LANG } = this.env;
    // Windows sets none of the variables.
    const system = (): string =>
      process.platform === 'win32'
        ? new Intl.DateTimeFormat().resolvedOptions().locale
        : '';
    const locale = LC_ALL || LC_MESSAGES || LANG || system();
    return (
      this.get((all) => all.language) ?? (/^zh/i.test(locale) ? 'zh' : 'en')
    );
  }

  /** Every key that minicode knows of. Keys that are opened later join it. */
  secrets(): readonly string[] {
    return this.keyring.secrets;
  }

  /** `choice` overrides all. Throws a `UsageError` that says what is missing. */
  endpoint(choice?: Settings): ChosenEndpoint {
    const chosen: Layer[] = choice ? [{ kind: 'flags', settings: choice }] : [];
    return this.admit(resolveEndpoint([...this.layers, ...chosen], this.env));
  }

  /** Holds a server against the policy, and opens its key. */
  admit<
    T extends {
      baseUrl: string;
      apiKey?: string;
      headers?: Record<string, string>;
    },
  >(server: T): T {
    const { baseUrl, apiKey, headers } = server;
    this.policy.checkEndpoint(baseUrl);
    return {
      ...server,
      baseUrl: this.keyring.openAll(baseUrl),
      ...(this.policy.confines(baseUrl) && { confined: true }),
      ...(apiKey && { apiKey: this.keyring.open(apiKey) }),
      ...(headers && { headers: this.keyring.openAll(headers) }),
    };
  }

  httpOptions(): HttpOptions {
    return {
      env: this.env,
      caFile: this.get((all) => all.caFile),
      certFile: this.get((all) => all.certFile),
      keyFile: this.get((all) => all.keyFile),
    };
  }

  sandboxOptions(): SandboxOptions {
    const { home, installDir, dataDir } = this.folders;
    const setting = this.get((all) => sandboxSettings(all.sandbox).backend);
    return {
      home,
      installDir,
      dataDir,
      commandEnv: this.commandEnv(),
      secretPaths: this.layers.flatMap(({ kind, path, settings }) =>
        [kind === 'baked' ? path : undefined, settings.keyFile].filter(
          (one) => one !== undefined,
        ),
      ),
      caFile: this.get((all) => all.caFile),
      setting:
        setting === 'off' && this.policy.requireSandbox ? 'auto' : setting,
    };
  }

  /** The environment for child processes. */
  commandEnv(): Environment {
    // Another minicode that a command starts has a folder of its own.
    const { MINICODE_ROOT: _, ...env } = this.env;
    return withoutSecrets(this.layers, env);
  }
}

export interface LoadOptions {
  env?: Environment;
  cwd?: string;
  /** Nothing is stored in the data folder. */
  ephemeral?: boolean;
  /** That of an earlier load, so that a passphrase is asked for once. */
  keyring?: Keyring;
  /** False leaves out every config.json and all that the project configures. */
  readFiles?: boolean;
  readInstructions?: boolean;
}

class UnconfiguredProject extends Project {
  override find(): undefined {}
}

export async function loadConfig(
  flags: Settings = {},
  {
    env = { ...process.env },
    cwd = process.cwd(),
    ephemeral,
    keyring,
    readFiles = true,
    readInstructions = true,
  }: LoadOptions = {},
): Promise<Config> {
  const { folders, policy } = await openDataFolder(env, { ephemeral });
  const project = new (readFiles ? Project : UnconfiguredProject)(
    realPath(cwd),
    folders,
  );
  const sources = readFiles ? folders : undefined;
  const layers = await loadLayers(sources, project, env, flags);
  return new Config(
    folders,
    project,
    readInstructions ? env : { ...env, MINICODE_AGENT_INSTRUCTIONS: 'off' },
    layers,
    policy,
    keyring,
    readFiles,
  );
}
