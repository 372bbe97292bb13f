import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { realPath } from '../paths.ts';
import { configValues, judgeConfig, nestedGitFolders, textOf } from './git.ts';
import { History } from './history.ts';
import { isWithin } from './plan.ts';
import type { ProjectFolder } from './planner.ts';
import {
  addFrame,
  addGitFolder,
  addTree,
  attempt,
  contentOf,
  type Entry,
  modeOf,
  putBack,
  type Snapshot,
} from './snapshot.ts';

const SETTINGS = ['.minicode', '.mcp.json', '.claude'];

/** What is known of the time since the last check. */
export interface Interval {
  /** Whether no command could write there, so that a change is the user's. */
  wasLocked(path: string): boolean;
  /** Only servers and the like ran, beside which the user goes on working. */
  wasBackground: boolean;
  /** More checks will follow, so a checkout that is under way can wait. */
  isInterim: boolean;
}

export interface GuardFindings {
  undone: string[];
  /** Settings that changed while only background commands ran. They need trust anew. */
  kept: string[];
}

interface GuardSetup {
  git: string | undefined;
  /** Scripts that the user's hooks run. */
  scripts: readonly string[];
  /** Where a change that is undone is kept, since it may have been the user's. */
  keepIn: string | undefined;
  isChangeable(path: string): boolean;
}

/**
 * Puts back those files of one project through which a command could get code run
 * outside the sandbox later. No backend can protect a name that does not exist yet.
 */
export class Guard {
  /** What configs and links point at: hook folders, included files. */
  readonly #pointedAt: Set<string>;
  /** Each content that a file was accepted with, which `git stash pop` may bring back. */
  readonly #accepted = new Set<string>();
  readonly #history: History;
  readonly #settings: string[];
  /** These are not locked, so that a command may still move or remove a clone. */
  readonly #nested: string[];
  #known: Snapshot = new Map();
  /** What git has stored since then may be the running command's own work. */
  commandStart = Date.now();

  constructor(
    private readonly project: ProjectFolder,
    private readonly setup: GuardSetup,
  ) {
    const { path, root } = project;
    this.#history = new History(setup.git, path);
    this.#pointedAt = new Set(
      setup.scripts.filter((one) => isWithin(root, one)),
    );
    this.#settings = [...new Set([path, root])].flatMap((folder) =>
      SETTINGS.map((name) => join(folder, name)),
    );
    this.#nested = nestedGitFolders(path);
    this.accept();
  }

  /** The guarded files outside the git folder. */
  get paths(): string[] {
    return [...this.#settings, ...this.#pointedAt];
  }

  /** Takes the present state as the user's own. */
  accept(): void {
    const pointers = this.#pointedAt.size;
    const now = this.#scan();
    for (const [path, entry] of now) {
      const known = this.#known.get(path);
      if (known?.stamp === entry.stamp) now.set(path, known);
      else this.#learn(path, entry, contentOf(path, entry));
    }
    this.#known = now;
    if (this.#pointedAt.size > pointers) this.accept();
  }

  /** Undoes each change that could run code, and accepts the others. */
  check(interval: Interval): GuardFindings {
    const found: GuardFindings = { undone: [], kept: [] };
    const now = this.#scan();
    const changed = [...new Set([...now.keys(), ...this.#known.keys()])].filter(
      (path) => now.get(path)?.stamp !== this.#known.get(path)?.stamp,
    );
    const pointers = [...this.#pointedAt];
    // Git is asked about the other files, so its own are put right first.
    for (const inGit of [true, false]) {
      for (const path of changed.filter(
        (one) => this.#isInGit(one) === inGit,
      )) {
        if (
          !found.undone.some(
            (parent) => isWithin(parent, path) && now.has(parent),
          )
        )
          this.#judge(path, now.get(path), interval, found);
      }
    }
    // What the user's own config has come to point at is the user's too.
    const added: Snapshot = new Map();
    for (const path of this.#pointedAt)
      if (!pointers.includes(path)) addTree(added, path);
    for (const [path, entry] of added)
      this.#learn(path, entry, contentOf(path, entry));
    return found;
  }

  #judge(
    path: string,
    entry: Entry | undefined,
    interval: Interval,
    found: GuardFindings,
  ): void {
    const content = entry && contentOf(path, entry);
    const verdict = this.#verdict(path, entry, content, interval);
    if (verdict === 'wait') return;
    if (verdict === 'undo' && this.#undo(path, entry, content)) {
      found.undone.push(path);
      return;
    }
    if (verdict === 'warn') found.kept.push(path);
    if (entry) this.#learn(path, entry, content);
    else this.#known.delete(path);
  }

  #verdict(
    path: string,
    entry: Entry | undefined,
    content: Buffer | undefined,
    interval: Interval,
  ): 'accept' | 'warn' | 'wait' | 'undo' {
    if (interval.wasLocked(path) || this.#isHarmless(path, entry, content))
      return 'accept';
    if (this.#isNested(path)) {
      const isBack = content && this.#accepted.has(fingerprint(path, content));
      if (!entry || isBack) return 'accept';
    }
    if (this.#isInGit(path)) return 'undo';
    if (interval.isInterim && this.#history.isCheckingOut) return 'wait';
    if (this.#isCheckout(path, entry, content)) return 'accept';
    const isSetting = this.#settings.some((one) => isWithin(one, path));
    return interval.wasBackground && isSetting ? 'warn' : 'undo';
  }

  /** False if there was nothing to undo, as in a repository that is gone. */
  #undo(
    path: string,
    entry: Entry | undefined,
    content: Buffer | undefined,
  ): boolean {
    if (entry) this.#remove(path, entry);
    const isBack = this.#putBack(path);
    // A new repository cannot do without its config.
    if (
      !isBack &&
      entry?.type === 'file' &&
      isConfig(path) &&
      this.#isInGit(path)
    ) {
      const lines = this.#configLines(path, content).filter(
        ({ risk }) => !risk,
      );
      fs.writeFileSync(path, lines.map(({ text }) => text).join('\n'), {
        flag: 'wx',
      });
    }
    return isBack || entry !== undefined;
  }

  #isInGit(path: string): boolean {
    return (
      this.project.git.some((folder) => isWithin(folder, path)) ||
      this.#isNested(path)
    );
  }

  #isNested(path: string): boolean {
    return this.#nested.some((folder) => isWithin(folder, path));
  }

  #learn(path: string, entry: Entry, content: Buffer | undefined): void {
    entry.content = content;
    this.#known.set(path, entry);
    if (content) this.#accepted.add(fingerprint(path, content));
    const targets =
      entry.type === 'link' && basename(path) !== '.git'
        ? [resolve(dirname(path), String(content))]
        : [];
    if (basename(path).startsWith('config') && !this.#isNested(path)) {
      const config = textOf(path);
      for (const hooks of configValues(config, 'hooksPath')) {
        // Husky's stubs, in `.husky/_`, run the scripts one level up.
        targets.push(resolve(this.project.root, hooks.replace(/\/_$/, '')));
      }
      for (const file of configValues(config, 'path'))
        targets.push(resolve(dirname(path), file));
    }
    const { root, git } = this.project;
    for (const target of targets) {
      const exposed = [root, ...git].some((folder) => isWithin(folder, target));
      if (exposed && !isWithin(target, this.project.path))
        this.#pointedAt.add(target);
    }
  }

  #isHarmless(
    path: string,
    entry: Entry | undefined,
    content: Buffer | undefined,
  ): boolean {
    const known = this.#known.get(path);
    // A folder matters only for what is in it.
    if (!entry) return known?.type === 'frame' || known?.type === 'folder';
    if (known && (known.type !== entry.type || known.mode !== entry.mode))
      return false;
    if (entry.type === 'frame' || entry.type === 'folder') return true;
    if (known?.content && content?.equals(known.content)) return true;
    if (entry.type !== 'file' || !content || !this.#isInGit(path)) return false;
    if (isConfig(path)) {
      const risks = (bytes: Buffer | undefined): string =>
        this.#configLines(path, bytes)
          .flatMap(({ risk }) => risk ?? [])
          .join('\n');
      return risks(content) === risks(known?.content);
    }
    // A new worktree points back at the repository that holds it.
    const inWorktree = basename(dirname(dirname(path))) === 'worktrees';
    return (
      inWorktree &&
      basename(path) === 'commondir' &&
      String(content) === '../..\n'
    );
  }

  #configLines(
    path: string,
    bytes: Buffer | undefined,
  ): ReturnType<typeof judgeConfig> {
    const { root } = this.project;
    const lines = judgeConfig(String(bytes ?? ''), (remote) =>
      this.setup.isChangeable(realPath(resolve(root, remote))),
    );
    // A submodule's repository names its own folder in the project.
    return lines.map((line) => {
      const folder = /^\[core\] worktree = ([\w ./-]+)$/.exec(
        line.risk ?? '',
      )?.[1];
      const isOwn =
        folder &&
        path.includes('/modules/') &&
        isWithin(root, resolve(dirname(path), folder));
      return isOwn ? { text: line.text } : line;
    });
  }

  #isCheckout(
    path: string,
    entry: Entry | undefined,
    content: Buffer | undefined,
  ): boolean {
    if (!entry) return this.#history.removed(path);
    if (entry.type !== 'file' || !content) return false;
    return (
      this.#accepted.has(fingerprint(path, content)) ||
      this.#history.restored(path, content, this.commandStart)
    );
  }

  #remove(path: string, entry: Entry): void {
    const { keepIn } = this.setup;
    if (keepIn && entry.type !== 'other') {
      const copy = join(keepIn, 'undone', String(Date.now()), path);
      attempt(() => fs.cpSync(path, copy, { recursive: true }));
    }
    attempt(() => fs.chmodSync(dirname(path), modeOf(dirname(path)) | 0o700));
    fs.rmSync(path, { recursive: true, force: true });
  }

  /** Whether a file came back, at `path` or below it. */
  #putBack(path: string): boolean {
    if (!this.#isInGit(path) && this.#known.has(path))
      attempt(() => fs.mkdirSync(dirname(path), { recursive: true }));
    const below = [...this.#known].filter(([one]) => isWithin(path, one));
    return below.filter(([one, entry]) => putBack(one, entry)).length > 0;
  }

  #scan(): Snapshot {
    const found: Snapshot = new Map();
    for (const path of this.#settings) {
      if (basename(path) !== '.claude') addTree(found, path);
      else
        for (const name of addFrame(found, path)) {
          if (/^(settings.*\.json|hooks)$/i.test(name))
            addTree(found, join(path, name));
        }
    }
    for (const folder of this.project.git) addGitFolder(found, folder);
    for (const folder of this.#nested) {
      // A link in a clone's place must not lead the guard to another repository.
      const clone = dirname(folder);
      if (realPath(clone) === clone) addGitFolder(found, folder);
    }
    for (const path of this.#pointedAt) addTree(found, path);
    return found;
  }
}

function isConfig(path: string): boolean {
  return /^config(\.worktree)?$/.test(basename(path));
}

function fingerprint(path: string, content: Buffer): string {
  return `${path} ${Bun.SHA256.hash(content, 'base64')}`;
}
