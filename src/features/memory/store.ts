import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { requireWritable } from '../../platform/folders.ts';
import type { HttpClient } from '../../platform/http.ts';
import { realPath } from '../../platform/paths.ts';
import { requireDataFolder } from '../../platform/stored-folder.ts';
import type { Config } from '../../services/config/index.ts';
import {
  isStored,
  listStored,
  removeStored,
} from '../../services/storage/blobs.ts';
import { projectPath } from '../../services/storage/layout.ts';
import { updateUserFile } from '../../services/storage/user-edits.ts';
import { rememberProject } from '../../services/store/projects.ts';
import { formatMemory, readMemory } from './format.ts';
import {
  idOf,
  MAX_CHARS,
  type Memory,
  type NewMemory,
  SCOPES,
} from './memory.ts';
import {
  type MemoryFolders,
  type MemoryProject,
  memoryFolders,
} from './places.ts';

const MEMORY_FILE = /^[^.].*\.(md|markdown)$/i;

export interface MemoryServices {
  config: Config;
  http: HttpClient;
}

/** The long-term memories that one project sees. The files are the truth. */
export class MemoryStore {
  readonly folders: MemoryFolders;
  /** Holds only what can be rebuilt from the files. */
  readonly indexDir: string;
  private readonly warned = new Set<string>();

  constructor(
    readonly services: MemoryServices,
    private readonly project: MemoryProject,
    private readonly report: (text: string) => void,
  ) {
    this.folders = memoryFolders(services.config, project);
    this.indexDir = projectPath(project.projectDir, 'memoryIndex');
  }

  warn(text: string): void {
    if (!this.warned.has(text)) this.report(text);
    this.warned.add(text);
  }

  /** Newest first, and duplicates once. */
  async list(): Promise<Memory[]> {
    const byId = new Map((await this.readAll()).map((one) => [one.id, one]));
    return [...byId.values()].sort((a, b) =>
      b.created.localeCompare(a.created),
    );
  }

  /** Where `draft` would go. A file that was edited keeps its old name. */
  fileFor(draft: NewMemory): string {
    const stem = join(this.folders[draft.scope], idOf(draft));
    let file = `${stem}.md`;
    for (let n = 2; isStored(file); n++) file = `${stem}-${n}.md`;
    return file;
  }

  /** Throws if `draft` cannot be stored. */
  check({ text }: NewMemory): void {
    this.checkWritable();
    if (!text.trim()) throw new UsageError('A memory needs some text.');
    if (text.length > MAX_CHARS)
      throw new UsageError(`A memory has at most ${MAX_CHARS} characters.`);
  }

  async add(draft: NewMemory): Promise<Memory & { duplicate: boolean }> {
    this.check(draft);
    const id = idOf(draft);
    const known = (await this.list()).find((one) => one.id === id);
    if (known) return { ...known, duplicate: true };
    const { cwd, projectDir } = this.project;
    rememberProject(
      realPath(this.services.config.folders.dataDir),
      cwd,
      projectDir,
    );
    const file = this.fileFor(draft);
    await updateUserFile(file, () => formatMemory(draft));
    return { ...(await readMemory(file, draft.scope)), duplicate: false };
  }

  /** Deletes every file that holds the memory, and the indexes with a copy. */
  async forget(id: string): Promise<Memory> {
    this.checkWritable();
    const copies = (await this.readAll()).filter(
      (one) => one.id === id.toLowerCase(),
    );
    if (!copies[0]) throw new UsageError(`No memory has the id "${id}".`);
    for (const { file } of copies) removeStored(file);
    this.dropIndex();
    if (copies[0].scope === 'user') this.dropOtherIndexes();
    return copies[0];
  }

  dropIndex(): void {
    removeStored(this.indexDir);
  }

  private dropOtherIndexes(): void {
    const projects = dirname(this.project.projectDir);
    for (const name of listStored(projects)) {
      const index = projectPath(join(projects, name), 'memoryIndex');
      if (isStored(index)) removeStored(index);
    }
  }

  private checkWritable(): void {
    const { folders } = this.services.config;
    if (folders.needsVault) requireWritable(folders);
    if (!folders.writable)
      throw new UsageError(
        'This run keeps nothing, so memories are read-only.',
      );
    requireDataFolder(folders);
  }

  private async readAll(): Promise<Memory[]> {
    const memories: Memory[] = [];
    for (const scope of SCOPES) {
      for (const name of listStored(this.folders[scope]).sort()) {
        if (!MEMORY_FILE.test(name)) continue;
        const file = join(this.folders[scope], name);
        try {
          memories.push(await readMemory(file, scope));
        } catch (error) {
          this.warn(`Skipped the memory ${file}: ${messageOf(error)}.`);
        }
      }
    }
    return memories.filter(({ text }) => text);
  }
}
