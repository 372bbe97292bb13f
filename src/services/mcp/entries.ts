import * as z from 'zod';
import { messageOf, UsageError } from '../../platform/errors.ts';
import type { Config } from '../config/index.ts';
import { parseJson, readJsonFile } from '../config/json-file.ts';
import { Locked } from '../config/keyring.ts';
import { findPlaces, type ServerSource } from './places.ts';
import {
  expandVariables,
  type McpServerConfig,
  serverSchema,
} from './server-config.ts';

const table = z.record(z.string(), z.unknown()).optional();
/** VS Code says `servers`. */
export const fileSchema = z.object({ mcpServers: table, servers: table });

export interface ServerEntry {
  name: string;
  place: ServerSource;
  enabled: boolean;
  /** The command or address as written, so without its variables' values. */
  target: string;
  config: McpServerConfig;
}

interface Entries {
  entries: ServerEntry[];
  /** What was skipped or looks wrong, each naming its file or server. */
  problems: string[];
}

/** The configured servers. Of two with one name, the stronger place's counts. */
export async function readEntries(config: Config): Promise<Entries> {
  const problems: string[] = [];
  const named = new Map<string, { place: ServerSource; given: unknown }>();
  for (const place of findPlaces(config)) {
    try {
      for (const [name, given] of Object.entries(await serversIn(place)))
        named.set(name, { place, given });
    } catch (error) {
      problems.push(`Skipped an MCP file. ${messageOf(error)}`);
    }
  }
  const disabled = config.layers.flatMap((one) => one.disabledMcpServers ?? []);
  const entries = [...named].flatMap(([name, { place, given }]) => {
    try {
      const written = checkServer(given);
      const barred = place.kind === 'project' && disabled.includes(name);
      const enabled = !barred && (written.enabled ?? !written.disabled);
      // A project must not be able to name minicode's keys.
      const env = place.kind === 'project' ? config.commandEnv() : config.env;
      const { config: expanded, unset } = expandVariables(written, env);
      if (enabled) checkPolicy(config, name, place, expanded);
      if (enabled && unset.length > 0)
        problems.push(
          `MCP server "${name}": no value for ${unset.join(', ')}; left as written.`,
        );
      const target =
        written.url?.replace(/\?.*|(?<=\/\/)[^/]*@/g, '') ??
        written.command ??
        '';
      return [{ name, place, enabled, target, config: expanded }];
    } catch (error) {
      problems.push(
        `Skipped MCP server "${name}" in ${place.path ?? 'the options'}: ${messageOf(error)}`,
      );
      return [];
    }
  });
  return { entries, problems };
}

function checkPolicy(
  { policy, layers }: Config,
  name: string,
  place: ServerSource,
  { url, command, args = [] }: McpServerConfig,
): void {
  // Anyone can give a server any name, so one that the team has baked in means only theirs.
  const isTaken =
    place.kind !== 'baked' &&
    layers.some(
      ({ kind, settings }) =>
        kind === 'baked' && Object.hasOwn(settings.mcpServers ?? {}, name),
    );
  const line = command && [command, ...args].join(' ');
  if (!policy.allowsMcpServer(isTaken ? undefined : name, { url, line }))
    throw new UsageError(`The policy in ${policy.path} does not allow it.`);
  if (url) policy.checkHost(url);
}

/** The entry's settings, with its sealed keys opened. */
export function unsealed(
  entry: ServerEntry,
  { keyring }: Config,
): McpServerConfig {
  // A project must not be able to have the user's sealed keys opened for it.
  if (entry.place.kind === 'project') return entry.config;
  try {
    return keyring.openAll(entry.config);
  } catch (error) {
    if (!(error instanceof Locked)) throw error;
    throw new Error(
      'Its key is sealed. Set MINICODE_PASSPHRASE to the passphrase.',
    );
  }
}

export async function serversIn({
  path = '',
  servers,
}: ServerSource): Promise<Record<string, unknown>> {
  if (servers) return servers;
  const file = await readJsonFile(path, fileSchema);
  return { ...file.servers, ...file.mcpServers };
}

/** Forgives the same spellings as in any settings file. */
export function checkServer(given: unknown): McpServerConfig {
  try {
    return parseJson(JSON.stringify(given), '', serverSchema);
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/^:1: /, ''));
  }
}
