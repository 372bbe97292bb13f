import { mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { placeFile } from '../../platform/find-file.ts';
import { requireWritable } from '../../platform/folders.ts';
import { withSlashes } from '../../platform/paths.ts';
import { writeFileSafely } from '../../platform/safe-write.ts';
import type { Config } from '../config/index.ts';
import { parseJson, readSettingsText } from '../config/json-file.ts';
import { Project } from '../config/project.ts';
import { editSettings } from '../config/save.ts';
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
  if (taken)
    throw new UsageError(
      `${taken} already has a server "${name}". Remove it first.`,
    );
  const path = inProject
    ? (projectFiles(config).at(-1) ?? join(project.root, '.mcp.json'))
    : placeFile(folders.dataDir, 'mcp.json');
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
  const before = (await Bun.file(path).exists())
    ? await readSettingsText(path)
    : '';
  const { mcpServers, servers } = parseJson(before, path, fileSchema);
  const key =
    servers && (!mcpServers || Object.hasOwn(servers, name))
      ? 'servers'
      : 'mcpServers';
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileSafely(
    path,
    editSettings(before, [{ path: [key, name], value }]),
    inProject ? {} : { mode: 0o600 },
  );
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
