import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import {
  findFile,
  listFolder,
  repositoryRoot,
} from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import {
  ancestors,
  isInside,
  realPath,
  withSlashes,
} from '../../platform/paths.ts';
import { checkoutOf, otherCheckouts } from '../../platform/repository.ts';
import { projectPath } from '../storage/layout.ts';
import { readRecord, writeRecord } from '../storage/records.ts';
import { projectFolder, rememberProject } from '../store/projects.ts';

const MARKERS = /^(\.minicode|\.claude|\.agents|\.mcp\.json)$/i;
/** What can run code or widen permissions, and so is trusted by content. */
const GUARDED = [
  ['.minicode', 'config.json'],
  ['.minicode', 'mcp.json'],
  ['.minicode', 'hooks'],
  ['.minicode', 'plugins'],
  ['.mcp.json'],
  ['.claude', 'settings.json'],
  ['.claude', 'settings.local.json'],
  ['.claude', 'hooks'],
];
/** What steers the model but runs nothing: it needs trust, and may then change freely. */
const INSTRUCTIVE = ['.minicode', '.agents', '.claude'].flatMap((folder) =>
  ['skills', 'commands', 'agents', 'workflows'].map((kind) => [folder, kind]),
);
const MAX_FILES = 5000;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

interface TrustRecord {
  /** SHA-256 by relative path; `null` once trust is withdrawn. */
  files: Record<string, string> | null;
}

/** A project's own configuration, and whether the user has trusted it. */
export class Project {
  /** The nearest folder in the repository that has any; else the working one. */
  readonly root: string;
  /** The guarded files, as they were when this was made. */
  readonly files: Record<string, string> = {};
  private readonly own: boolean;
  private readonly above: string[];
  private record?: TrustRecord;

  constructor(
    cwd: string,
    private readonly folders: Folders,
    private readonly sharesTrust = true,
  ) {
    const [found, ...above] = findRoots(cwd, folders);
    this.above = above;
    this.root = found ?? cwd;
    this.own = found !== undefined;
    if (this.own) {
      for (const names of GUARDED) this.hashAll(this.find(...names));
    }
  }

  get trusted(): boolean {
    return this.accepted !== null && this.untrustedFiles().length === 0;
  }

  /** Read on first use: most folders have nothing to trust. */
  private get accepted(): TrustRecord['files'] {
    if (!this.record) {
      const own = readRecord<TrustRecord>(this.recordPath());
      this.record = own ?? { files: null };
      const isSettled = own && (own.files === null || this.trusted);
      if (!isSettled && this.sharesTrust && this.hasTrustedTwin())
        this.record = { files: this.files };
    }
    return this.record.files;
  }

  /** Whether another worktree of the repository is trusted, and has all that is here, byte for byte. */
  private hasTrustedTwin(): boolean {
    const checkout = this.own ? checkoutOf(this.root) : undefined;
    if (!checkout) return false;
    const below = relative(checkout.root, this.root);
    return otherCheckouts(checkout).some((root) => {
      try {
        const twin = new Project(join(root, below), this.folders, false);
        if (twin.root !== join(root, below) || !twin.trusted) return false;
        const theirs = twin.allHashes();
        return Object.entries(this.allHashes()).every(
          ([name, hash]) => theirs[name] === hash,
        );
      } catch {
        // What cannot be compared is not identical.
        return false;
      }
    });
  }

  private allHashes(): Record<string, string> {
    const hashes = { ...this.files };
    for (const names of INSTRUCTIVE) this.hashAll(this.find(...names), hashes);
    return hashes;
  }

  /** The configured folders above this one in its repository, outermost first. */
  outer(): Project[] {
    return this.above.map((root) => new Project(root, this.folders)).reverse();
  }

  /** A file or folder of the project's own configuration, trusted or not. */
  find(...names: string[]): string | undefined {
    return this.own ? findFile(this.root, ...names) : undefined;
  }

  /** What waits for the user's trust: changed guarded files, or a first look at the rest. */
  awaitingTrust(): string[] {
    if (!this.own || this.trusted) return [];
    const folders = INSTRUCTIVE.flatMap((names) => this.find(...names) ?? []);
    const unseen = this.accepted
      ? []
      : folders.map((path) => `${withSlashes(relative(this.root, path))}/`);
    return [...this.untrustedFiles(), ...unseen];
  }

  /** The guarded files that are new or changed since the user's consent. */
  private untrustedFiles(): string[] {
    return Object.keys(this.files).filter(
      (name) => this.files[name] !== this.accepted?.[name],
    );
  }

  /** Takes effect for configuration that is loaded afterwards. */
  async setTrusted(trusted: boolean): Promise<void> {
    const path = this.recordPath();
    await writeRecord(path, { files: trusted ? this.files : null });
    rememberProject(realPath(this.folders.dataDir), this.root, dirname(path));
  }

  private recordPath(): string {
    return projectPath(
      projectFolder(realPath(this.folders.dataDir), this.root),
      'trust',
    );
  }

  private hashAll(
    path: string | undefined,
    hashes = this.files,
    budget = { left: MAX_FILES },
  ): void {
    const stats = path && statSync(path, { throwIfNoEntry: false });
    if (!path || !stats) return;
    if (--budget.left < 0 || stats.size > MAX_FILE_BYTES) {
      throw new UsageError(
        `${path} is past the limit for a project's configuration: ${MAX_FILES} files of 64 MiB each.`,
      );
    }
    if (stats.isFile()) {
      hashes[withSlashes(relative(this.root, path))] = Bun.SHA256.hash(
        readFileSync(path),
        'hex',
      );
    } else {
      for (const name of listFolder(path))
        this.hashAll(join(path, name), hashes, budget);
    }
  }
}

/** The folders that have configuration, from `cwd` up to its repository's root. */
function findRoots(cwd: string, { home, dataDir }: Folders): string[] {
  const top = repositoryRoot(cwd) ?? cwd;
  // What is in the home folder is the user's own, not a project's.
  const personal = (folder: string): boolean =>
    (home !== undefined && folder === realPath(home)) ||
    join(folder, '.minicode') === dataDir;
  return ancestors(cwd)
    .filter((folder) => isInside(top, folder))
    .filter(
      (folder) =>
        listFolder(folder).some((name) => MARKERS.test(name)) &&
        !personal(folder),
    );
}
