import { type Folders, locateFolders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { realPath } from '../../platform/paths.ts';
import type { Language } from '../../protocol/language.ts';
import { knownSecrets, withoutSecrets } from './credentials.ts';
import { type ChosenEndpoint, resolveEndpoint } from './endpoint.ts';
import { loadLayers, strongest } from './layers.ts';
import { Project } from './project.ts';
import type { Layer, Settings } from './schema.ts';

/** The settings in force, and where each came from. */
export class Config {
  constructor(
    readonly folders: Folders,
    readonly project: Project,
    readonly env: Environment,
    /** Weakest first. */
    readonly layers: readonly Layer[],
  ) {}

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

  /** Every key that minicode knows of. */
  secrets(): string[] {
    return knownSecrets(this.layers, this.env);
  }

  /** `choice` overrides all. Throws a `UsageError` that says what is missing. */
  endpoint(choice?: Settings): ChosenEndpoint {
    const chosen: Layer[] = choice ? [{ kind: 'flags', settings: choice }] : [];
    return resolveEndpoint([...this.layers, ...chosen], this.env);
  }

  /** The environment for child processes. */
  commandEnv(): Environment {
    return withoutSecrets(this.layers, this.env);
  }
}

export interface Surroundings {
  env?: Environment;
  cwd?: string;
  /** Nothing is stored in the data folder. */
  ephemeral?: boolean;
}

export async function loadConfig(
  flags: Settings = {},
  {
    env = { ...process.env },
    cwd = process.cwd(),
    ephemeral,
  }: Surroundings = {},
): Promise<Config> {
  const folders = locateFolders(env, ephemeral);
  const project = new Project(realPath(cwd), folders);
  const layers = await loadLayers(folders, project, env, flags);
  return new Config(folders, project, env, layers);
}
