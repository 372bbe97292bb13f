import {
  chmodSync,
  copyFileSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { listFolder } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { makeStoredFolder } from '../../platform/stored-folder.ts';
import { GitObjects } from './git.ts';
import { Packs } from './packs.ts';
import {
  type FileChange,
  type FileState,
  idOfFile,
  type State,
  statOf,
} from './state.ts';

/** Another format gets another folder. */
const FORMAT = 'v1';

export interface TurnRecord {
  /** Sorts by time. */
  id: string;
  session: string;
  /** How many messages came before the turn; -1 once it has been rewound. */
  index: number;
  prompt: string;
  /** Until the turn has ended: what its changes will be worked out from. */
  open?: { pid: number; snapshot?: string; edits: [string, State][] };
  changes: FileChange[];
  /** Paths that changed, and of which there is no copy. */
  uncovered: string[];
}

/** One project's checkpoints. Every file appears whole, by a rename. */
export class Store {
  readonly dir: string;
  readonly git: GitObjects;
  readonly packs: Packs;
  /** Bytes that this instance has added. */
  added = 0;

  constructor(
    readonly root: string,
    projectDir: string,
    readonly host: Host,
  ) {
    this.dir = join(projectDir, 'checkpoints', FORMAT);
    this.git = new GitObjects(root, host);
    this.packs = new Packs(join(this.dir, 'git'), this.git);
  }

  objectFile(id: string): string {
    return join(this.dir, 'objects', id);
  }

  turnFile(id: string): string {
    return join(this.dir, 'turns', `${id}.json`);
  }

  /** Copies a project file in, and returns its state as it was copied. */
  keep(file: string, state: FileState): FileState {
    if (this.renew(state.id)) return state;
    const temp = this.tempFile();
    try {
      copyFileSync(file, temp);
      setMode(temp, 0o600);
      touch(temp);
      const id = idOfFile(temp);
      renameSync(temp, this.objectFile(id));
      this.added += state.size;
      return { ...state, id };
    } finally {
      rmSync(temp, { force: true });
    }
  }

  /** The bytes of a kept file, if they are still to be had. */
  content({ id }: FileState): Buffer | undefined {
    const file = this.objectFile(id);
    return existsSync(file) && idOfFile(file) === id
      ? readFileSync(file)
      : this.packs.read(id);
  }

  putJson(value: unknown): string {
    const text = JSON.stringify(value);
    const id = Bun.SHA1.hash(text, 'hex');
    if (!this.renew(id)) this.write(this.objectFile(id), text);
    return id;
  }

  getJson<T>(id: string): T | undefined {
    return readJson(this.objectFile(id));
  }

  /** Newest first; with `since`, only those that were saved after then. */
  turns(since = 0): TurnRecord[] {
    const folder = join(this.dir, 'turns');
    return listFolder(folder)
      .sort()
      .reverse()
      .filter((name) => (statOf(join(folder, name))?.mtimeMs ?? 0) >= since)
      .flatMap((name) => readJson<TurnRecord>(join(folder, name)) ?? []);
  }

  /** A finished turn that has nothing to tell is removed. */
  saveTurn(turn: TurnRecord): void {
    const file = this.turnFile(turn.id);
    if (turn.open || turn.changes.length + turn.uncovered.length > 0) {
      this.write(file, JSON.stringify(turn));
    } else rmSync(file, { force: true });
  }

  write(file: string, text: string): void {
    const temp = this.tempFile();
    makeStoredFolder(dirname(file));
    writeFileSync(temp, text);
    renameSync(temp, file);
  }

  /** Among the objects, so that pruning clears what a crash leaves. */
  private tempFile(): string {
    makeStoredFolder(join(this.dir, 'objects'));
    return this.objectFile(`${Bun.randomUUIDv7()}.tmp`);
  }

  /** A fresh date keeps another process from pruning an object just reused. */
  private renew(id: string): boolean {
    const file = this.objectFile(id);
    return existsSync(file) && touch(file);
  }
}

/** Nothing for a file that is gone, or that a power cut has torn. */
export function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === 'ENOENT')
      return undefined;
    throw error;
  }
}

export function touch(file: string): boolean {
  try {
    utimesSync(file, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}

export function setMode(file: string, mode: number): void {
  try {
    chmodSync(file, mode);
  } catch {
    // FAT has no modes.
  }
}
