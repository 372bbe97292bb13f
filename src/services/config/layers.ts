import { dirname, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { count, name, secret, url } from './fields.ts';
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

/** Every source of settings, weakest first. */
export async function loadLayers(
  folders: Folders,
  project: Project,
  env: Environment,
  flags: Settings,
): Promise<Layer[]> {
  const baked = folders.green
    ? findFile(folders.installDir, 'config.json')
    : undefined;
  return [
    ...(await fileLayer('baked', baked)),
    ...(await fileLayer('user', findFile(folders.dataDir, 'config.json'))),
    ...(await claudeLayers(project)),
    ...(await fileLayer(
      'project',
      project.find('.minicode', 'config.json'),
      project.trusted,
    )),
    { kind: 'environment', settings: fromEnvironment(env) },
    { kind: 'flags', settings: withoutUndefined(flags) },
  ];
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
    settings[key] &&= resolve(dirname(path), settings[key]);
  }
  return [{ kind, path, settings: withoutUndefined(settings) }];
}

async function claudeLayers(project: Project): Promise<Layer[]> {
  const paths = ['settings.json', 'settings.local.json'].flatMap(
    (name) => project.find('.claude', name) ?? [],
  );
  if (paths.length === 0) return [];
  const { claudeLayer } = await import('./claude-settings.ts');
  return Promise.all(paths.map((path) => claudeLayer(path, project.trusted)));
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
