import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Extension } from '../agent/extension.ts';
import { warmUp } from '../agent/warm-up.ts';
import type { Folders } from '../platform/folders.ts';
import type { Environment } from '../platform/host.ts';
import { withinMs } from '../platform/signals.ts';
import { makeTempDir } from '../platform/temp.ts';
import { Config } from '../services/config/index.ts';
import { loadLayers } from '../services/config/layers.ts';
import { loadPolicy } from '../services/config/policy.ts';
import { Project } from '../services/config/project.ts';
import { SHIPPED_STATES } from '../services/llm/local/files.ts';
import { shippedServer } from '../services/llm/local/program.ts';
import { listStored } from '../services/storage/blobs.ts';
import { dataPath } from '../services/storage/layout.ts';
import { App } from './app.ts';
import { localModelFiles } from './models.ts';

const LIMIT_MS = 15 * 60_000;

/**
 * Has each model in a newly packed folder read the start of the prompt, as a
 * first start in an empty project would. Nothing of the packer's is in reach:
 * no home, no data folder and no variable but PATH. Resolves to the files to ship.
 */
export async function computeShippedStates(
  installDir: string,
  { PATH, SYSTEMROOT }: Environment,
  tell: (text: string) => void,
): Promise<{ path: string; source: string }[]> {
  if (!existsSync(join(installDir, shippedServer()))) return [];
  const dataDir = makeTempDir('data');
  const cwd = makeTempDir('project');
  const folders: Folders = {
    installDir,
    dataDir,
    green: true,
    writable: true,
    home: undefined,
  };
  const env = { PATH, SYSTEMROOT };
  const project = new Project(cwd, folders);
  const policy = await loadPolicy(folders);
  const configFor = async (model?: string): Promise<Config> => {
    const layers = await loadLayers(
      folders,
      project,
      env,
      model ? { model } : {},
    );
    return new Config(folders, project, env, layers, policy);
  };
  for (const { name } of localModelFiles(await configFor())) {
    tell(`Computing the start of the prompt for ${name}…`);
    const app = new App(await configFor(name));
    app.extensions.splice(
      0,
      Infinity,
      ...app.extensions.map(withoutSideEffects),
    );
    try {
      const session = await app.openSession({ cwd, attended: true });
      const limit = withinMs(LIMIT_MS);
      await warmUp(session, limit);
      limit.throwIfAborted();
      await session.model.local?.release(session.id);
    } finally {
      await app.close();
    }
  }
  const folder = dataPath(dataDir, 'modelState');
  return listStored(folder).map((name) => ({
    path: `${SHIPPED_STATES}/${name}`,
    source: join(folder, name),
  }));
}

/** Packing must run none of the team's hooks, and start no MCP server. */
function withoutSideEffects(extension: Extension): Extension {
  return {
    ...extension,
    onSessionStart: undefined,
    onSessionEnd: undefined,
    load: async () =>
      ((await extension.load?.()) ?? []).map(withoutSideEffects),
  };
}
