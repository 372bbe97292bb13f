import { delimiter, join, resolve } from 'node:path';
import { personalClaudeFolder } from '../../platform/claude-folders.ts';
import { embeddedSource } from '../../platform/embedded.ts';
import type { Folders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import type { Project } from '../../services/config/project.ts';
import { isStored, listStored } from '../../services/storage/blobs.ts';
import { findStored } from '../../services/storage/user-files.ts';

/** What decides where skills are looked for. */
export interface SkillSettings {
  folders: Folders;
  project: Project;
  env: Environment;
  readsFiles: boolean;
}

/** A folder of skills, or of command files. */
export interface SkillSource {
  folder: string;
  kind: 'skill' | 'command';
  origin: 'project' | 'user' | 'shipped';
  /** For a project's: the folder that its links must stay in. */
  root?: string;
  /** It is inside the executable, where other programs cannot see it. */
  embedded?: boolean;
}

/** A skill or command, as far as listing its source tells. */
export interface SkillEntry {
  name: string;
  /** A skill's folder, or a command's file. */
  path: string;
  source: SkillSource;
  /** Why it cannot be used. */
  problem?: string;
}

const AGENT_FOLDERS = ['.minicode', '.agents', '.claude'];
const MAX_COMMAND_DEPTH = 4;

/** One configured folder's, whether or not it is trusted. */
export function projectSources(project: Project): SkillSource[] {
  return AGENT_FOLDERS.flatMap((name) =>
    sourcesIn(project.find(name), 'project'),
  ).map((source) => ({ ...source, root: project.root }));
}

/** Nearest first. */
export function userSources(setting: SkillSettings): SkillSource[] {
  const { dataDir, home } = setting.folders;
  const inHome = [
    ...(home ? [join(home, '.minicode'), join(home, '.agents')] : []),
    personalClaudeFolder(home, setting.env),
  ];
  const named = (setting.env.MINICODE_SKILLS_DIR ?? '').split(delimiter);
  return [
    ...[...new Set(setting.readsFiles ? [dataDir, ...inHome] : [])].flatMap(
      (folder) => sourcesIn(folder, 'user'),
    ),
    ...named.filter(Boolean).map((folder): SkillSource => {
      return { folder: resolve(folder), kind: 'skill', origin: 'user' };
    }),
  ];
}

export function shippedSource({ folders }: SkillSettings): SkillSource {
  const embedded = folders.green ? undefined : embeddedSource('skills');
  return {
    folder: embedded ?? join(folders.installDir, 'skills'),
    kind: 'skill',
    origin: 'shipped',
    embedded: embedded !== undefined,
  };
}

function sourcesIn(
  parent: string | undefined,
  origin: SkillSource['origin'],
): SkillSource[] {
  // Listing a folder that is not there throws, which is slow for a start.
  if (!parent || !isStored(parent)) return [];
  return (['skill', 'command'] as const).flatMap((kind) => {
    const folder = findStored(parent, `${kind}s`);
    return folder ? [{ folder, kind, origin }] : [];
  });
}

/** Opens no file. */
export function entriesOf(source: SkillSource): SkillEntry[] {
  if (source.kind === 'command') return commandsIn(source, []);
  return visibleNames(source.folder).map((name) => ({
    name: slashName(name),
    path: join(source.folder, name),
    source,
  }));
}

function commandsIn(source: SkillSource, parents: string[]): SkillEntry[] {
  const folder = join(source.folder, ...parents);
  const files = visibleNames(folder);
  if (parents.length > MAX_COMMAND_DEPTH && files.length > 0) {
    const name = slashName(parents.join(':'));
    const problem = `it is over ${MAX_COMMAND_DEPTH} subfolders deep`;
    return [{ name, path: folder, source, problem }];
  }
  return files.flatMap((file) => {
    const parts = [...parents, file];
    if (!/\.md$/i.test(file)) return commandsIn(source, parts);
    const name = slashName(parts.join(':').slice(0, -'.md'.length));
    return { name, path: join(folder, file), source };
  });
}

function visibleNames(folder: string): string[] {
  return listStored(folder)
    .filter((name) => !name.startsWith('.'))
    .sort();
}

function slashName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}_:-]+/gu, '-');
}
