import { join } from 'node:path';
import { embeddedFolder, embeddedPath } from '../../platform/embedded.ts';
import { findFile, listFolder } from '../../platform/find-file.ts';
import type { Config } from '../../services/config/index.ts';
import { findUserFile } from '../../services/storage/user-files.ts';

export interface PluginFile {
  /** The name of its folder. */
  id: string;
  path: string;
}

/** Of those with one id, the project's wins, then the user's. */
export function findPlugins(config: Config): PluginFile[] {
  if (!config.readsFiles) return [];
  const shipped = shippedFolder(config);
  const all = [
    ...(shipped ? pluginsIn(shipped) : []),
    ...(config.policy.limitsCode ? [] : addedPlugins(config)),
  ];
  return [...new Map(all.map((one) => [one.id.toLowerCase(), one])).values()];
}

/** Those of the user and the project, which a policy can bar. */
export function addedPlugins(config: Config): PluginFile[] {
  const { folders, project, readsFiles } = config;
  return [
    readsFiles && findUserFile(folders.dataDir, 'plugins'),
    project.trusted && project.find('.minicode', 'plugins'),
  ].flatMap((folder) => (folder ? pluginsIn(folder) : []));
}

function shippedFolder({ folders }: Config): string | undefined {
  if (folders.green || !Bun.isStandaloneExecutable)
    return findFile(folders.installDir, 'plugins');
  // Unpacking takes time, so look inside the executable first.
  const packed = pluginsIn(embeddedPath('plugins'));
  return packed.length > 0 ? embeddedFolder('plugins') : undefined;
}

function pluginsIn(folder: string): PluginFile[] {
  return listFolder(folder)
    .filter((id) => !id.startsWith('.'))
    .sort()
    .flatMap((id) => {
      const path =
        findFile(join(folder, id), 'index.ts') ??
        findFile(join(folder, id), 'index.js');
      return path ? [{ id, path }] : [];
    });
}
