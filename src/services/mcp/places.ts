import type { Config } from '../config/index.ts';
import type { Layer } from '../config/schema.ts';
import { findUserFile } from '../storage/user-files.ts';

/** Somewhere that names servers: a file of its own, or a layer of settings. */
export interface ServerSource {
  kind: Layer['kind'];
  path?: string;
  /** Absent for a file that is yet to be read. */
  servers?: Record<string, unknown>;
}

export function projectFiles({ project }: Config): string[] {
  return [
    project.find('.mcp.json'),
    project.find('.minicode', 'mcp.json'),
  ].filter((path) => path !== undefined);
}

/** Weakest first. Reads no file. */
export function findPlaces(config: Config): ServerSource[] {
  const files: Record<Layer['kind'], (string | undefined)[]> = {
    baked: [],
    user: config.readsFiles
      ? [findUserFile(config.folders.dataDir, 'mcp')]
      : [],
    project: config.project.trusted ? projectFiles(config) : [],
    environment: [config.env.MINICODE_CONFIG],
    flags: [],
  };
  return (Object.keys(files) as Layer['kind'][]).flatMap((kind) => [
    ...files[kind].flatMap((path) => (path ? [{ kind, path }] : [])),
    ...config.layers
      .filter((layer) => layer.kind === kind && layer.settings.mcpServers)
      .map(({ path, settings }) => ({
        kind,
        path,
        servers: settings.mcpServers,
      })),
  ]);
}
