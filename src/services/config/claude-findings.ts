/** What becomes of each key in Claude Code's settings files, for `minicode doctor`. */
import { basename } from 'node:path';
import * as z from 'zod';
import { findSpelling } from '../../protocol/words.ts';
import { type Finding, untrusted } from './finding.ts';
import type { Config } from './index.ts';
import { readJsonFile } from './json-file.ts';
import type { LoadedLayer } from './layers.ts';

const GROUPS = [
  'permissions',
  'sandbox',
  'sandbox.network',
  'sandbox.filesystem',
];
const opensSandbox = ({ settings }: LoadedLayer): unknown => settings.sandbox;
const always = (): boolean => true;

/** The keys that minicode reads, each with a test of whether a layer took it. */
const TAKEN: Readonly<Record<string, (layer: LoadedLayer) => unknown>> = {
  'permissions.deny': always,
  'permissions.ask': always,
  disabledMcpjsonServers: always,
  disableAllHooks: always,
  'permissions.allow': ({ settings }) => settings.permissions?.allow,
  'permissions.defaultMode': ({ settings }) => settings.permissions?.mode,
  'permissions.additionalDirectories': opensSandbox,
  'sandbox.network.allowedDomains': opensSandbox,
  'sandbox.filesystem.allowRead': opensSandbox,
  'sandbox.filesystem.allowWrite': opensSandbox,
  hooks: ({ settings }) => settings.hooks,
  env: ({ env }) => env,
};

const NOT_TAKEN: readonly [RegExp, string][] = [
  [
    /^(model|availableModels|apiKeyHelper|effortLevel)$/,
    'the model is chosen with "minicode setup"',
  ],
  [
    /^enable\w*(Mcp|Mcpjson)Servers$/,
    "trust starts all of a project's MCP servers",
  ],
  [
    /^(enabledPlugins|extraKnownMarketplaces)$/,
    'Claude Code\'s plugins are not loaded; "minicode skills add" takes their skills',
  ],
  [/^mcpServers$/, 'servers belong in .mcp.json'],
  [/^cleanupPeriodDays$/, 'set "keepSessionsDays" in config.json'],
  [/^sandbox\.filesystem\.deny/, 'write a deny rule for Read or Edit'],
  [/^sandbox\./, 'set "sandbox" in config.json'],
];

export async function settingsFindings(config: Config): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const layer of config.layers) {
    const { path, problems = [] } = layer;
    if (!path) continue;
    const add = (name?: string, detail?: string): void => {
      findings.push({ kind: 'settings', path, name, taken: !detail, detail });
    };
    const isClaudes = basename(path).toLowerCase() !== 'config.json';
    // A file that cannot be parsed is among the problems.
    const file = isClaudes
      ? await readJsonFile(path, z.looseObject({})).catch(() => ({}))
      : {};
    for (const [key, value] of keysIn(file)) {
      const reason = whyNot(key, value, file, layer, config);
      add(
        key === 'env' ? `env (${Object.keys(value ?? {}).join(', ')})` : key,
        reason,
      );
    }
    for (const problem of problems) {
      if (!isClaudes || !problem.startsWith('Not trusted'))
        add(undefined, problem);
    }
  }
  return findings;
}

/** Those that say something: an empty list does not. */
function keysIn(object: object, prefix = ''): [string, unknown][] {
  return Object.entries(object).flatMap(
    ([name, value]): [string, unknown][] => {
      const key = prefix + name;
      const isObject = typeof value === 'object' && value !== null;
      if (name === '$schema' || (isObject && Object.keys(value).length === 0))
        return [];
      return isObject && GROUPS.includes(key)
        ? keysIn(value, `${key}.`)
        : [[key, value]];
    },
  );
}

function whyNot(
  given: string,
  value: unknown,
  file: { disableAllHooks?: unknown },
  layer: LoadedLayer,
  { project }: Config,
): string | undefined {
  const key = findSpelling(Object.keys(TAKEN), given);
  if (!key)
    return (
      NOT_TAKEN.find(([form]) => form.test(given))?.[1] ??
      'minicode has no such setting'
    );
  if (TAKEN[key]?.(layer)) return undefined;
  if (key === 'hooks' && file.disableAllHooks) return 'disableAllHooks is set';
  const isProjects = layer.path?.startsWith(project.find('.claude') ?? '\0');
  if (key === 'permissions.defaultMode' && !isProjects)
    return "only a project's own file chooses the mode";
  if (layer.root && key !== 'hooks')
    return 'a folder above the project gives only its restrictions and hooks';
  const waiting = layer.problems?.find((one) => one.startsWith('Not trusted'));
  if (waiting)
    return `not trusted. ${waiting.slice(waiting.lastIndexOf('Read '), -1)}`;
  if (isProjects && !project.trusted) return untrusted(project.root);
  return key === 'permissions.defaultMode'
    ? `${JSON.stringify(value)} leaves the usual mode`
    : 'it is not valid';
}
