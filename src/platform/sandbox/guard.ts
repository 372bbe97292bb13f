import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../paths.ts';
import { configValues, gitFolders, harmlessConfig, workTree } from './git.ts';

const IN_PROJECT = ['.minicode', '.mcp.json'];
const IN_GIT = ['config', 'config.worktree', 'commondir', 'hooks'];

/** A `frame` is a folder that matters only for what it leads to. */
interface Entry {
  type: 'file' | 'link' | 'folder' | 'frame' | 'other';
  mode: number;
  stamp: string;
  content?: Buffer;
}

/** Parents come before their children. */
type Snapshot = Map<string, Entry>;

/**
 * Puts back the files through which a command could get code run outside the
 * sandbox later. No backend can protect a name that does not exist yet.
 */
export class Guard {
  readonly #project: string;
  readonly #gitFolders: string[];
  readonly #writable: string[];
  readonly #keepIn: string | undefined;
  /** What configs and links point at: hook folders, included files. */
  readonly #pointedAt = new Set<string>();
  /** Folders mounted read-only, each with the identity that it had then. */
  readonly #locked: [path: string, identity: string | undefined][];
  #known: Snapshot = new Map();

  constructor(
    project: string,
    writable: string[],
    keepIn?: string,
    locked: string[] = [],
  ) {
    this.#locked = locked.map((path) => [path, identityOf(path)]);
    this.#project = project;
    this.#writable = writable;
    this.#keepIn = keepIn;
    this.#gitFolders = [
      ...new Set([join(project, '.git'), ...gitFolders(project)]),
    ];
  }

  /** Takes the present state as the user's own. */
  accept(): void {
    const now = this.#scan();
    const pointers = this.#pointedAt.size;
    for (const [path, entry] of now) {
      const known = this.#known.get(path);
      if (known?.stamp === entry.stamp) now.set(path, known);
      else this.#learn(path, entry);
    }
    this.#known = now;
    if (this.#pointedAt.size > pointers) this.accept();
  }

  /** Undoes what changed since `accept`, and names it. */
  restore(): string[] {
    const now = this.#scan();
    const undone: string[] = [];
    for (const [path, entry] of now) {
      if (this.#isLocked(path)) continue;
      if (undone.some((parent) => isInside(parent, path))) continue;
      if (this.#tolerates(path, entry)) continue;
      undone.push(path);
      this.#remove(path, entry);
    }
    for (const [path, entry] of this.#known) {
      const removed = undone.some((parent) => isInside(parent, path));
      if ((now.has(path) && !removed) || this.#isLocked(path)) continue;
      if (putBack(path, entry) && !removed) undone.push(path);
    }
    return undone;
  }

  /** A change there is the user's. A folder that was replaced has lost its mount. */
  #isLocked(path: string): boolean {
    return this.#locked.some(
      ([folder, was]) =>
        was !== undefined &&
        isInside(folder, path) &&
        identityOf(folder) === was,
    );
  }

  #learn(path: string, entry: Entry): void {
    entry.content = contentOf(path, entry);
    const targets =
      entry.type === 'link' && basename(path) !== '.git'
        ? [resolve(dirname(path), String(entry.content))]
        : [];
    if (basename(path).startsWith('config')) {
      const root = workTree(this.#project) ?? this.#project;
      for (const hooks of configValues(path, 'hooksPath')) {
        // Husky's stubs, in `.husky/_`, run the scripts one level up.
        targets.push(resolve(root, hooks.replace(/\/_$/, '')));
      }
      for (const file of configValues(path, 'path')) {
        targets.push(resolve(dirname(path), file));
      }
    }
    for (const target of targets) {
      const exposed = this.#writable.some((folder) => isInside(folder, target));
      if (exposed && !isInside(target, this.#project))
        this.#pointedAt.add(target);
    }
  }

  #tolerates(path: string, entry: Entry): boolean {
    const known = this.#known.get(path);
    if (known?.stamp === entry.stamp) return true;
    const content = contentOf(path, entry) ?? Buffer.alloc(0);
    if (known) {
      const alike = known.type === entry.type && known.mode === entry.mode;
      return alike && content.equals(known.content ?? Buffer.alloc(0));
    }
    if (entry.type === 'frame') return true;
    const text = content.toString();
    if (this.#isNewConfig(path, entry)) return text === harmlessConfig(text);
    // A new worktree points back at the repository that holds it.
    const inWorktree = basename(dirname(dirname(path))) === 'worktrees';
    return inWorktree && basename(path) === 'commondir' && text === '../..\n';
  }

  #isNewConfig(path: string, { type }: Entry): boolean {
    const isConfig = path === join(this.#project, '.git/config');
    return isConfig && type === 'file' && !this.#known.has(path);
  }

  /** Keeps a copy, since the change may have been the user's own. */
  #remove(path: string, entry: Entry): void {
    const content = contentOf(path, entry);
    if (this.#keepIn && entry.type !== 'other') {
      const copy = join(this.#keepIn, 'undone', String(Date.now()), path);
      attempt(() => fs.cpSync(path, copy, { recursive: true }));
    }
    attempt(() => fs.chmodSync(dirname(path), modeOf(dirname(path)) | 0o700));
    fs.rmSync(path, { recursive: true, force: true });
    if (this.#isNewConfig(path, entry)) {
      fs.writeFileSync(path, harmlessConfig(String(content)), { flag: 'wx' });
    }
  }

  #scan(): Snapshot {
    const found: Snapshot = new Map();
    for (const name of IN_PROJECT) addTree(found, join(this.#project, name));
    const claude = join(this.#project, '.claude');
    for (const name of addFrame(found, claude)) {
      if (/^settings.*\.json$/i.test(name)) addTree(found, join(claude, name));
    }
    for (const folder of this.#gitFolders) addGitFolder(found, folder);
    for (const path of this.#pointedAt) addTree(found, path);
    return found;
  }
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function identityOf(path: string): string | undefined {
  const stat = attempt(() => fs.lstatSync(path));
  return stat?.birthtimeMs ? `${stat.ino} ${stat.birthtimeMs}` : undefined;
}

function modeOf(path: string): number {
  return fs.statSync(path).mode & 0o7777;
}

function contentOf(path: string, { type }: Entry): Buffer | undefined {
  if (type === 'link') return attempt(() => fs.readlinkSync(path, 'buffer'));
  return type === 'file' ? attempt(() => fs.readFileSync(path)) : undefined;
}

/** Records `path`, and returns the names in it if it is a folder. */
function add(found: Snapshot, path: string, as: 'folder' | 'frame'): string[] {
  const stat = attempt(() => fs.lstatSync(path, { throwIfNoEntry: false }));
  if (!stat) return [];
  if (stat.isDirectory()) {
    found.set(path, { type: as, mode: 0, stamp: as });
    // A folder that cannot be listed would hide what is in it.
    if ((stat.mode & 0o500) !== 0o500) {
      attempt(() => fs.chmodSync(path, stat.mode | 0o700));
    }
    return attempt(() => fs.readdirSync(path)) ?? [];
  }
  const special = stat.isSymbolicLink() ? 'link' : 'other';
  found.set(path, {
    type: stat.isFile() ? 'file' : special,
    mode: stat.mode & 0o777,
    stamp: `${stat.ino} ${stat.size} ${stat.ctimeMs}`,
  });
  return [];
}

function addFrame(found: Snapshot, path: string): string[] {
  return add(found, path, 'frame');
}

function addTree(found: Snapshot, path: string): void {
  const as = basename(path) === 'hooks' ? 'frame' : 'folder';
  for (const name of add(found, path, as)) {
    if (!name.endsWith('.sample')) addTree(found, join(path, name));
  }
}

function addGitFolder(found: Snapshot, folder: string): void {
  for (const name of addFrame(found, folder)) {
    const path = join(folder, name);
    const lower = name.toLowerCase();
    if (IN_GIT.includes(lower)) addTree(found, path);
    if (lower === 'modules' || lower === 'worktrees') addNested(found, path);
  }
}

/** A submodule's name may have slashes, so its folder is at any depth. */
function addNested(found: Snapshot, folder: string): void {
  const names = addFrame(found, folder);
  if (names.includes('HEAD')) addGitFolder(found, folder);
  else for (const name of names) addNested(found, join(folder, name));
}

/** Whether a file came back. Nothing does in a repository that is gone. */
function putBack(path: string, { type, mode, content }: Entry): boolean {
  if (!fs.existsSync(dirname(path)) || fs.existsSync(path)) return false;
  const isSettingsHome = ['hooks', '.claude'].includes(basename(path));
  if (type === 'folder' || (type === 'frame' && isSettingsHome)) {
    fs.mkdirSync(path);
  }
  if (!content) return false;
  if (type === 'link') fs.symlinkSync(content, path);
  else fs.writeFileSync(path, content, { mode, flag: 'wx' });
  return true;
}
