import { dirname, join } from 'node:path';
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Tool } from '../../agent/tool.ts';
import { messageOf } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import { realPath } from '../../platform/paths.ts';
import type { Config } from '../../services/config/index.ts';
import { removeStored } from '../../services/storage/blobs.ts';
import { updateUserFile } from '../../services/storage/user-edits.ts';
import { userPath } from '../../services/storage/user-files.ts';
import { adoptPlugin } from './adopt.ts';
import { findPlugins, type PluginFile } from './find.ts';
import { importPlugin, prepareImports } from './import.ts';
import { UncaughtErrors } from './strays.ts';
import { rejectClashes } from './tool.ts';

export interface PluginHost {
  config: Config;
  stateDir: string;
  extensions: readonly Extension[];
  liveSessions(): Session[];
}

/** The plugins of one process: those found at its start, and those made since. */
export class Plugins {
  private readonly problems = new Set<string>();
  private readonly created = new Map<string, readonly Tool[]>();
  private readonly strays = new UncaughtErrors();

  constructor(private readonly host: PluginHost) {
    prepareImports();
  }

  async load(files: readonly PluginFile[]): Promise<Extension[]> {
    const skip = ({ id, path }: PluginFile, error: unknown): undefined => {
      this.warn(id, `is skipped: ${messageOf(error)} (${path})`);
    };
    const opened = await Promise.all(
      files.map((file) => this.open(file).catch((error) => skip(file, error))),
    );
    const accepted: Extension[] = [];
    for (const [at, file] of files.entries()) {
      const plugin = opened[at];
      if (!plugin) continue;
      try {
        rejectTakenNames(plugin, [...this.host.extensions, ...accepted]);
        accepted.push(plugin);
      } catch (error) {
        skip(file, error);
      }
    }
    return accepted;
  }

  /** Saves `source` as a plugin, if it loads. Resolves to words for the model. */
  async create(name: string, source: string): Promise<string> {
    const id = name.toLowerCase();
    const folder = userPath(this.host.stateDir, 'plugins');
    const exists =
      findFile(folder, id) ||
      findPlugins(this.host.config).some((one) => one.id.toLowerCase() === id);
    if (exists && !this.created.has(id))
      throw new Error(`There is a plugin ${id} already. Choose another name.`);
    const tools = await this.tryOut(id, source, folder).catch((error) => {
      throw new Error(`Not saved: ${messageOf(error)}`);
    });
    const path = await save(join(folder, id), source);
    this.created.set(id, tools);
    const names = tools.map((tool) => tool.name).join(', ');
    const kept = this.host.config.folders.writable
      ? `Saved as ${path}`
      : 'Kept for this run only';
    return `${kept}. Call through UseTool: ${names}.`;
  }

  createdTools(): Tool[] {
    return [...this.created.values()].flat();
  }

  describeCreated(): string {
    return this.createdTools()
      .map(
        ({ name, description }) => `Through UseTool, ${name}: ${description}`,
      )
      .join('\n');
  }

  tellProblems(session: Session): void {
    for (const problem of this.problems) session.notify('warning', problem);
  }

  close(): void {
    this.strays.close();
  }

  private async open({ id, path }: PluginFile): Promise<Extension> {
    const real = realPath(path);
    this.strays.watch(dirname(real), (error) =>
      this.warn(id, `failed in the background: ${error.message}`),
    );
    const exported = await importPlugin(real);
    return adoptPlugin(exported, (problem) => this.warn(id, problem));
  }

  /** In a folder of its own each time, as a path is imported only once. */
  private async tryOut(
    id: string,
    source: string,
    folder: string,
  ): Promise<readonly Tool[]> {
    const draft = join(folder, `.${Bun.randomUUIDv7()}`);
    try {
      const plugin = await this.open({ id, path: await save(draft, source) });
      if (!plugin.tools?.length) throw new Error('the plugin has no tools');
      const others = [...this.created]
        .filter(([name]) => name !== id)
        .map(([name, tools]) => ({ name, tools }));
      rejectTakenNames(plugin, [...this.host.extensions, ...others]);
      return plugin.tools;
    } finally {
      removeStored(draft);
    }
  }

  /** Once for each problem, however often a hook or a timer repeats it. */
  private warn(id: string, problem: string): void {
    const text = `The plugin ${id} ${problem}`;
    if (this.problems.has(text)) return;
    this.problems.add(text);
    for (const session of this.host.liveSessions())
      session.notify('warning', text);
  }
}

async function save(folder: string, source: string): Promise<string> {
  const path = join(folder, 'index.ts');
  await updateUserFile(path, () => source);
  return path;
}

function rejectTakenNames(
  plugin: Extension,
  others: readonly Extension[],
): void {
  rejectClashes(
    plugin.tools ?? [],
    others.flatMap(({ tools }) => tools ?? []),
  );
  const taken = others.flatMap(commandNames);
  const clash = commandNames(plugin).find((name) => taken.includes(name));
  if (clash) throw new Error(`the command /${clash} is taken`);
}

function commandNames({ commands = [] }: Extension): string[] {
  return commands
    .flatMap(({ name, aliases = [] }) => [name, ...aliases])
    .map((name) => name.toLowerCase());
}
