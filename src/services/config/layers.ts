import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { USER_FILES } from '../storage/layout.ts';
import { findStored, findUserFile } from '../storage/user-files.ts';
import { DamagedError, inClear } from '../storage/vaults.ts';
import { count, name, secret, url } from './fields.ts';
import { HostSettings } from './host-settings.ts';
import type { Project } from './project.ts';
import type { Layer, Settings } from './schema.ts';
import { respell } from './schema-walk.ts';

export const VARIABLES = {
  baseUrl: 'MINICODE_BASE_URL',
  apiKey: 'MINICODE_API_KEY',
  model: 'MINICODE_MODEL',
  provider: 'MINICODE_PROVIDER',
  contextWindow: 'MINICODE_CONTEXT_WINDOW',
} as const;
const VARIABLE_SCHEMAS = {
  baseUrl: url,
  apiKey: secret,
  model: name,
  provider: name,
  contextWindow: count,
};

/** A layer, with what only its place or Claude Code's files can say. */
export interface LoadedLayer extends Layer {
  /** Set for a folder of the repository above the project's root. */
  root?: string;
  /** Servers of the project's MCP files that must not start. */
  disabledMcpServers?: string[];
  /** Variables for commands and hooks. */
  env?: Record<string, string>;
}

/** Every source of settings, weakest first. Without `folders`, the machine's files are left out. */
export async function loadLayers(
  folders: Folders | undefined,
  project: Project,
  env: Environment,
  flags: Settings,
): Promise<LoadedLayer[]> {
  const outer = folders ? project.outer() : [];
  return [
    ...(folders ? await machineLayers(folders, env) : []),
    ...(await Promise.all(outer.map(outerLayers))).flat(),
    ...(await projectLayers(project)),
    { kind: 'environment', settings: fromEnvironment(env) },
    { kind: 'flags', settings: withoutUndefined(flags) },
  ];
}

async function machineLayers(
  folders: Folders,
  env: Environment,
): Promise<LoadedLayer[]> {
  const baked = folders.green
    ? findFile(folders.installDir, 'config.json')
    : undefined;
  return [
    ...(await fileLayer('baked', baked)),
    ...(await userLayer(folders)),
    ...(await passedOverLayer(folders, env)),
    ...(await HostSettings.read(folders, env)).layers(),
  ];
}

/** A vault reports its damaged settings, and they must not keep the rest from being used. */
function userLayer({ dataDir }: Folders): Promise<Layer[]> {
  return fileLayer('user', findStored(dataDir, USER_FILES.config)).catch(
    (error) => {
      if (error.cause instanceof DamagedError) return [];
      throw error;
    },
  );
}

/** A stick that cannot be written gives way to `~/.minicode`, but its restrictions stay. */
async function passedOverLayer(
  { green, installDir, dataDir }: Folders,
  env: Environment,
): Promise<LoadedLayer[]> {
  const own = join(installDir, 'data');
  if (!green || env.MINICODE_HOME || own === dataDir) return [];
  // On a share, what `data/` holds is somebody else's.
  const manifest = await Bun.file(join(installDir, 'manifest.json')).text();
  if (/"shared"\s*:\s*true/.test(manifest)) return [];
  const layers = await fileLayer('project', findUserFile(own, 'config'), false);
  return layers.map((layer) => ({
    ...layer,
    problems: [
      `The data folder is ${dataDir}, so only the deny and ask rules of ${layer.path} apply.`,
    ],
  }));
}

async function projectLayers(project: Project): Promise<LoadedLayer[]> {
  const own = project.find('.minicode', 'config.json');
  return [
    ...(await claudeLayers(project)),
    ...(await fileLayer('project', own, own !== undefined && project.trusted)),
  ];
}

/** Restrictions add up from the repository's root down. A hook may be one. */
async function outerLayers(project: Project): Promise<LoadedLayer[]> {
  const { root } = project;
  const layers = await projectLayers(project);
  return layers.map(({ settings: { permissions, hooks }, ...layer }) => ({
    ...layer,
    root,
    env: undefined,
    settings: {
      permissions: { ask: permissions?.ask, deny: permissions?.deny },
      ...(hooks && { hooks }),
    },
    problems: project.trusted
      ? layer.problems
      : [
          ...(layer.problems ?? []),
          `Not trusted, so only its deny and ask rules apply: ${layer.path}. Read it, then run "minicode trust" in ${root}.`,
        ],
  }));
}

async function fileLayer(
  kind: Layer['kind'],
  path: string | undefined,
  trusted = true,
): Promise<Layer[]> {
  if (!path) return [];
  const { readJsonFile } = await import('./json-file.ts');
  const { settingsSchemaFor, untrustedSchema } = await import('./schema.ts');
  const settings = await readJsonFile<Settings>(
    path,
    trusted ? settingsSchemaFor : untrustedSchema,
  );
  for (const key of ['caFile', 'certFile', 'keyFile'] as const) {
    settings[key] &&= inClear(resolve(dirname(path), settings[key]));
  }
  return [{ kind, path, settings: withoutUndefined(settings) }];
}

async function claudeLayers(project: Project): Promise<LoadedLayer[]> {
  const paths = ['settings.json', 'settings.local.json'].flatMap(
    (name) => project.find('.claude', name) ?? [],
  );
  return Promise.all(
    paths.map(async (path) => {
      const { readClaudeSettings } = await import('./claude-settings.ts');
      const { restricting, extending, variables, allowing } =
        await readClaudeSettings(path);
      const { rules, ...rest } = restricting;
      const settings = project.trusted
        ? { ...extending(), permissions: { ...rules, ...allowing() } }
        : { permissions: rules };
      const env = project.trusted ? variables() : undefined;
      return { ...rest, kind: 'project', path, settings, env };
    }),
  );
}

function fromEnvironment(env: Environment): Settings {
  const entries = Object.entries(VARIABLES).flatMap(([key, variable]) => {
    const text = env[variable]?.trim();
    if (!text) return [];
    const schema = VARIABLE_SCHEMAS[key as keyof typeof VARIABLES];
    const parsed = schema.safeParse(respell(text, schema));
    if (parsed.success) return [[key, parsed.data]];
    throw new UsageError(`${variable}: ${parsed.error.issues[0]?.message}`);
  });
  return Object.fromEntries(entries);
}

function withoutUndefined<T extends object>(value: T): T {
  const entries = Object.entries(value).filter(([, one]) => one !== undefined);
  return Object.fromEntries(entries) as T;
}

/** The strongest layer's value for a setting. */
export function strongest<T>(
  layers: readonly Layer[],
  pick: (settings: Settings) => T | undefined,
): T | undefined {
  return layers
    .map(({ settings }) => pick(settings))
    .findLast((one) => one !== undefined);
}
