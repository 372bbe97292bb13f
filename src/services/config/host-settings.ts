import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  managedClaudeFolder,
  personalClaudeFolder,
} from '../../platform/claude-folders.ts';
import { listFolder } from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { realPath } from '../../platform/paths.ts';
import { dataPath } from '../storage/layout.ts';
import { readRecord, writeRecord } from '../storage/records.ts';
import type { LoadedLayer } from './layers.ts';
import type { Settings } from './schema.ts';

interface HostFile {
  /** What holds without trust. */
  layer: LoadedLayer & { path: string };
  extending: Settings & { allow?: string[]; env?: LoadedLayer['env'] };
  /** Of `extending` alone: Claude Code often rewrites the rest of the file. */
  hash?: string;
}

/**
 * Claude Code's settings on this computer. Their restrictions always hold. The
 * rest waits for trust, since a stick may be in somebody else's computer.
 */
export class HostSettings {
  private constructor(
    private readonly files: readonly HostFile[],
    private readonly folders: Folders,
  ) {}

  static async read(folders: Folders, env: Environment): Promise<HostSettings> {
    const files = await Promise.all(findFiles(folders, env).map(readFile));
    return new HostSettings(files, folders);
  }

  /** The files that hold something that needs trust. */
  status(): { path: string; trusted: boolean }[] {
    return this.files.flatMap(({ layer: { path }, hash }) =>
      hash ? { path, trusted: this.accepted().includes(hash) } : [],
    );
  }

  layers(): LoadedLayer[] {
    return this.files.map(({ layer, extending, hash }) => {
      if (!hash || this.accepted().includes(hash)) {
        const { allow, env, ...settings } = extending;
        const permissions = {
          ...layer.settings.permissions,
          ...(allow && { allow }),
        };
        return { ...layer, env, settings: { ...settings, permissions } };
      }
      const what = Object.keys(extending).join(' and ');
      const problem = `Not trusted, so not in use: the ${what} settings of ${layer.path}. Read them, then run "minicode trust --host".`;
      return { ...layer, problems: [...(layer.problems ?? []), problem] };
    });
  }

  /** Trust given on other computers stays. */
  async setTrusted(trusted: boolean): Promise<void> {
    const here = this.files.flatMap(({ hash }) => hash ?? []);
    if (here.length === 0) return;
    const others = this.accepted().filter((hash) => !here.includes(hash));
    await writeRecord(this.recordPath(), {
      hashes: trusted ? [...others, ...here] : others,
    });
  }

  private accepted(): string[] {
    return readRecord<{ hashes: string[] }>(this.recordPath())?.hashes ?? [];
  }

  private recordPath(): string {
    return dataPath(realPath(this.folders.dataDir), 'hostTrust');
  }
}

function findFiles({ home }: Folders, env: Environment): string[] {
  const personal = personalClaudeFolder(home, env);
  const managed = managedClaudeFolder();
  const parts = managed && join(managed, 'managed-settings.d');
  return [
    ...(personal
      ? ['settings.json', 'settings.local.json'].map((name) =>
          join(personal, name),
        )
      : []),
    ...(parts && existsSync(managed)
      ? [
          join(managed, 'managed-settings.json'),
          ...listFolder(parts)
            .filter((name) => /^[^.].*\.json$/.test(name))
            .map((name) => join(parts, name)),
        ]
      : []),
  ].filter((path) => existsSync(path));
}

async function readFile(path: string): Promise<HostFile> {
  const { readClaudeSettings } = await import('./claude-settings.ts');
  const file = await readClaudeSettings(path);
  const { rules, ...rest } = file.restricting;
  const { allow } = file.allowing();
  const env = file.variables();
  const extending = {
    ...file.extending(),
    ...(allow.length > 0 && { allow }),
    ...(env && { env }),
  };
  return {
    // As a project's, it is never written to, and gets no say over keys.
    layer: { ...rest, kind: 'project', path, settings: { permissions: rules } },
    extending,
    hash:
      Object.keys(extending).length > 0
        ? Bun.SHA256.hash(JSON.stringify([path, extending]), 'hex')
        : undefined,
  };
}
