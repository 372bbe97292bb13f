import { lstatSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Opening } from '../../protocol/access.ts';
import { realPath } from '../paths.ts';
import { gitFolders, workTree } from './git.ts';
import {
  existing,
  findCredentials,
  findOwnSecrets,
  findReadable,
} from './home.ts';
import type { SandboxOptions } from './index.ts';
import { socketFiles } from './listeners.ts';
import { valuesOf } from './openings.ts';
import {
  isWithin,
  makeRules,
  type PathRule,
  ruleAt,
  type WantedPaths,
} from './plan.ts';
import { USER_TEMP } from './seatbelt.ts';

const SCRATCH = ['/tmp', '/var/tmp'];

/** `commands` run everything, `git` only git, and `tools` may write nothing but temp files. */
export type Purpose = 'commands' | 'git' | 'tools';

/** How a backend can confine. Only `mounts` can give a private `/tmp`, and `landlock` cannot lock. */
export type Mechanism = 'mounts' | 'landlock' | 'seatbelt';

export interface ProjectFolder {
  path: string;
  /** The top of its repository's files, which is readable. */
  root: string;
  /** Its `.git`, existing or not, and the folders that the repository really uses. */
  git: string[];
}

export function foldersIn(base: string): { temp: string; control: string } {
  return { temp: join(base, 'tmp'), control: join(base, 'control') };
}

/** Works out the rules of a session's containers from how the disk looks now. */
export class Planner {
  /** `TMPDIR`. */
  readonly temp: string;
  /** What minicode puts there, commands can read but not change. */
  readonly control: string;
  readonly #home: string | undefined;
  readonly #projects = new Map<string, ProjectFolder>();
  readonly #readable = new Set<string>();
  /** A command must not uncover one of these by moving its folder. */
  readonly #seenSecrets = new Set<string>();
  #last: { key: string; rules: PathRule[] } | undefined;

  constructor(
    private readonly options: SandboxOptions,
    private readonly base: string,
    private readonly cwd: string,
    private readonly openings: readonly Opening[],
    private readonly outputDir?: string,
  ) {
    ({ temp: this.temp, control: this.control } = foldersIn(base));
    for (const folder of [
      this.temp,
      this.control,
      ...SCRATCH.map((path) => this.#standIn(path)),
    ])
      mkdirSync(folder);
    const home = options.home && realPath(options.home);
    this.#home = home === '/' ? undefined : home;
    this.allowReading(findReadable(options));
  }

  /** What a command can change must not decide what is opened, so links in the project are left out. */
  allowReading(paths: readonly string[]): void {
    const outside = (path: string): boolean =>
      !this.projects().some((project) => isWithin(project.path, path));
    for (const path of existing(paths).filter(outside))
      this.#readable.add(path);
  }

  /** Each is looked at once: a command must not widen a later plan by editing `.git`. */
  projects(): ProjectFolder[] {
    for (const path of [this.cwd, ...valuesOf(this.openings, 'project')]) {
      if (this.#projects.has(path)) continue;
      const top = workTree(path) ?? path;
      const root = this.#home && isWithin(top, this.#home) ? path : top;
      const git = [...new Set([join(path, '.git'), ...gitFolders(path)])];
      this.#projects.set(path, { path, root, git });
    }
    return [...this.#projects.values()];
  }

  /** `guarded` are the files that could run code outside the sandbox later. */
  rules(
    purpose: Purpose,
    mechanism: Mechanism,
    guarded: readonly string[] = [],
  ): PathRule[] {
    const wanted = this.#wanted(purpose, mechanism, guarded);
    const key = JSON.stringify(wanted);
    if (this.#last?.key !== key)
      this.#last = { key, rules: makeRules(wanted, this.options.home) };
    const { rules } = this.#last;
    // Before Landlock ABI 9, only covering a socket file keeps a command from it.
    const sockets = mechanism === 'mounts' ? socketFiles() : [];
    const exposed = sockets
      .map(realPath)
      .filter((path) => (ruleAt(rules, path)?.access ?? 'read') === 'read')
      .filter((path) => !isWithin(this.control, path) && isSocket(path));
    return [
      ...rules,
      ...[...new Set(exposed)]
        .sort()
        .map((path): PathRule => ({ path, access: 'hidden', isFile: true })),
    ];
  }

  /** Whether a command may write there, in any container. */
  isChangeable(path: string): boolean {
    const folders = [
      this.base,
      ...this.projects().map(({ root }) => root),
      ...valuesOf(this.openings, 'write'),
    ];
    return folders.some((folder) => isWithin(folder, path));
  }

  /** Whether `path` is hidden as a credential or one of minicode's secrets. */
  isSecret(path: string): boolean {
    return [
      ...findCredentials(this.options),
      ...findOwnSecrets(this.options),
    ].some((secret) => isWithin(secret, path));
  }

  #wanted(
    purpose: Purpose,
    mechanism: Mechanism,
    guarded: readonly string[],
  ): WantedPaths {
    const projects = this.projects();
    const git = projects.flatMap((project) => project.git);
    const secrets = findOwnSecrets(this.options);
    const credentials = findCredentials(this.options);
    for (const path of [...secrets, ...credentials]) {
      if (projects.some((project) => isWithin(project.path, path)))
        this.#seenSecrets.add(path);
    }
    const allowed = (type: Opening['type']): string[] =>
      valuesOf(this.openings, type).filter(
        (path) => !secrets.some((secret) => isWithin(secret, path)),
      );
    const changeable = [
      // A checkout from a subfolder changes files in the whole repository.
      ...projects.map(({ path, root }) => (purpose === 'git' ? root : path)),
      ...git,
      // Even `git diff` writes there, so it stays open in a locked repository.
      ...git.map((folder) => join(folder, 'lfs')),
      ...allowed('write'),
    ];
    const locked =
      purpose === 'git'
        ? git.map((folder) => join(folder, 'hooks'))
        : [...git, ...guarded];
    // The project may hold the base folder, in which are the sources of mounts.
    const closed = existing([
      this.#home,
      ...(mechanism === 'mounts' ? ['/run', this.base] : ['/run/user']),
      ...[dirname(this.base)].filter((path) => USER_TEMP.test(path)),
    ]);
    const scratch = existing(SCRATCH).map((path): [string, string] => [
      realPath(path),
      this.#standIn(path),
    ]);
    const isTools = purpose === 'tools';
    // Seatbelt relies on the base folder to be read-only.
    const kept = mechanism === 'seatbelt' ? [...secrets, this.base] : secrets;
    const shared =
      mechanism === 'mounts' || isTools ? [] : this.#sharedScratch(kept);
    return {
      closed: closed.map(realPath),
      scratch: mechanism === 'mounts' ? scratch : [],
      readable: [
        ...this.#readable,
        ...existing([
          this.control,
          this.outputDir,
          ...projects.map(({ root }) => root),
        ]),
        ...unlinked(git),
      ],
      credentials,
      opened: unlinked(allowed('read')),
      writable: unlinked([
        this.temp,
        ...shared,
        ...(isTools ? [] : changeable),
      ]),
      locked: mechanism === 'landlock' || isTools ? [] : unlinked(locked),
      secrets: [...secrets, ...this.#seenSecrets],
    };
  }

  /** Without mounts the real temp folders are opened, unless they hold something to guard. */
  #sharedScratch(kept: string[]): string[] {
    const guarded = existing([
      this.#home,
      this.outputDir,
      this.cwd,
      this.options.installDir,
      ...kept,
    ]);
    return existing([...SCRATCH, '/dev/shm'])
      .map(realPath)
      .filter((folder) => !guarded.some((path) => isWithin(folder, path)));
  }

  #standIn(path: string): string {
    return join(this.base, `scratch${path.replaceAll('/', '-')}`);
  }
}

/** A link that was put in a folder's place must open nothing else. */
function unlinked(paths: string[]): string[] {
  return existing(paths).filter((path) => realPath(path) === path);
}

function isSocket(path: string): boolean {
  try {
    return lstatSync(path).isSocket();
  } catch {
    return false;
  }
}

/** A file that was saved by a rename has lost the mount that covered it. */
export function signatureOf(rules: readonly PathRule[]): string {
  return rules
    .map(({ path, access }) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return `${access} ${path} ${stats?.ino} ${stats?.birthtimeMs}`;
    })
    .join();
}
