import { join, relative } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { requireWritable } from '../../platform/folders.ts';
import { withSlashes } from '../../platform/paths.ts';
import { updateFile } from '../../platform/safe-write.ts';
import type { Config } from '../config/index.ts';
import { parseJson, settingsText } from '../config/json-file.ts';
import { Project } from '../config/project.ts';
import { editSettings } from '../config/save.ts';
import { updateUserFile } from '../storage/user-edits.ts';
import { userPath } from '../storage/user-files.ts';
import { fileSchema, serversIn } from './entries.ts';
import { findPlaces, projectFiles } from './places.ts';
import type { McpServerConfig } from './server-config.ts';

/** Resolves to the file that was written. */
export async function addServer(
  config: Config,
  name: string,
  server: McpServerConfig,
  inProject: boolean,
): Promise<string> {
  const { project, folders } = config;
  const [taken] = await filesNaming(config, name, inProject);
  if (taken) throw nameTaken(taken, name);
  const path = inProject
    ? (projectFiles(config).at(-1) ?? join(project.root, '.mcp.json'))
    : userPath(folders.dataDir, 'mcp');
  await edit(config, path, name, server, inProject);
  return path;
}

/** Resolves to the files that had it: the user's, or else the project's. */
export async function removeServer(
  config: Config,
  name: string,
  inProject: boolean,
): Promise<string[]> {
  const paths = await filesNaming(config, name, inProject);
  if (paths.length === 0 && !inProject) return removeServer(config, name, true);
  if (paths.length === 0)
    throw new UsageError(`There is no MCP server "${name}" to remove.`);
  for (const path of paths)
    await edit(config, path, name, undefined, inProject);
  return paths;
}

function nameTaken(path: string, name: string): UsageError {
  return new UsageError(
    `${path} already has a server "${name}". Remove it first.`,
  );
}

async function filesNaming(
  config: Config,
  name: string,
  inProject: boolean,
): Promise<string[]> {
  const kind = inProject ? 'project' : 'user';
  const places = findPlaces(config).filter((place) => place.kind === kind);
  const own = inProject
    ? projectFiles(config).map((path) => ({ kind, path }) as const)
    : [];
  const paths = new Set<string>();
  for (const place of [...places, ...own]) {
    if (place.path && Object.hasOwn(await serversIn(place), name))
      paths.add(place.path);
  }
  return [...paths];
}

async function edit(
  config: Config,
  path: string,
  name: string,
  value: McpServerConfig | undefined,
  inProject: boolean,
): Promise<void> {
  const { folders, project } = config;
  if (!inProject) requireWritable(folders);
  const earlier = new Project(project.root, folders);
  const settled = earlier.awaitingTrust().length === 0;
  await (inProject ? updateFile : updateUserFile)(path, async (bytes) => {
    const before = await settingsText(path, bytes);
    const { mcpServers, servers } = parseJson(before, path, fileSchema);
    if (value && Object.hasOwn({ ...mcpServers, ...servers }, name))
      throw nameTaken(path, name);
    const key =
      servers && (!mcpServers || Object.hasOwn(servers, name))
        ? 'servers'
        : 'mcpServers';
    return editSettings(before, [{ path: [key, name], value }]);
  });
  if (!inProject || !settled || !folders.writable) return;
  // The user's own edit needs no consent, but must not carry another's with it.
  const now = new Project(project.root, folders);
  const edited = withSlashes(relative(project.root, path));
  if (
    Object.entries(now.files).every(
      ([file, hash]) => file === edited || hash === earlier.files[file],
    )
  )
    await now.setTrusted(true);
}
