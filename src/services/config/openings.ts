import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isInside, realPath, resolvePath } from '../../platform/paths.ts';
import type { Opening } from '../../protocol/access.ts';
import type { Config } from './index.ts';
import type { LoadedLayer } from './layers.ts';
import type { SandboxSetting, SandboxSettings } from './sandbox-schema.ts';

export function sandboxSettings(setting: SandboxSetting = {}): SandboxSettings {
  return typeof setting === 'string' ? { backend: setting } : setting;
}

/** What the layers open for sandboxed commands. A relative path starts at `cwd`, or at the root of its project. */
export function configuredOpenings(
  config: Config,
  cwd: string,
  layers = config.layers,
): Opening[] {
  const { home } = config.folders;
  return layers.flatMap((layer) => {
    const { allowHosts, allowPorts, allowRead, allowWrite, addDirs } =
      sandboxSettings(layer.settings.sandbox);
    const plain = (
      type: Opening['type'],
      list: (string | number)[] = [],
    ): Opening[] => list.map((value) => ({ type, value: String(value) }));
    const paths = (type: Opening['type'], list: string[] = []): Opening[] =>
      list
        .map((path) => resolvePath(path, baseOf(layer, config, cwd), home))
        // The project is open already, and a command could turn a path in it into a link.
        .filter((path) => !isInside(cwd, path))
        .map((path) => ({ type, value: realPath(path) }));
    return [
      ...plain('host', allowHosts),
      ...plain('port', allowPorts),
      ...paths('read', allowRead),
      ...paths('write', allowWrite),
      ...paths('project', addDirs),
    ];
  });
}

function baseOf(
  { kind, path }: LoadedLayer,
  { project }: Config,
  cwd: string,
): string {
  return kind === 'project' && path && dirname(dirname(path)) === project.root
    ? project.root
    : cwd;
}

/** The sandbox can open only what exists. */
export function missingFolders(openings: readonly Opening[]): string[] {
  return openings.flatMap(({ type, value }) =>
    type !== 'host' && type !== 'port' && !existsSync(value) ? value : [],
  );
}
