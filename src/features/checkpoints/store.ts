import { join, relative } from 'node:path';
import type { Host } from '../../platform/host.ts';
import type { Lock } from '../../platform/lock.ts';
import { isInside, withSlashes } from '../../platform/paths.ts';
import {
  blobInfo,
  listStored,
  removeStored,
  writeBlob,
} from '../../services/storage/blobs.ts';
import { lockOn } from '../../services/storage/journal.ts';
import { projectPath } from '../../services/storage/layout.ts';
import { tryReadRecord } from '../../services/storage/records.ts';
import { Copies, PACKS, TemporaryFolder } from './copies.ts';
import { GitBlobs } from './git.ts';
import type { RefChange } from './refs.ts';
import type { Repositories } from './repositories.ts';
import { Snapshot, type StoredSnapshot } from './snapshot.ts';
import type { Chunk, FileChange, State } from './state.ts';
import { fromVersion1, type Version1Turn } from './version-1.ts';

/** Each format has a folder of its own. New records go into the last. */
const TURN_FOLDERS = ['v1/turns', 'v2/turns'] as const;
const LATEST = 'v2/latest.json';
/** An empty file, which even a full disk takes, stands for a turn with no record. */
const MISSED = /^([\w-]+)\.(\w+)\.missed$/;

export interface TurnRecord {
  /** Sorts by time. */
  id: string;
  session: string;
  /** How many messages came before the turn; -1 once it has been rewound. */
  index: number;
  prompt: string;
  /** Until the turn has ended: what its changes will be worked out from. */
  open?: {
    /** In the first format, the id of an object. */
    snapshot?: Chunk | string;
    roots?: string[];
    repositories?: Repositories;
    edits: [string, State][];
  };
  changes: FileChange[];
  refs?: RefChange[];
  /** Paths that changed, and whose earlier state is not known. */
  uncovered: string[];
  /** Changed folders of dependencies or build output, and new repositories. */
  stays?: string[];
  /** Some of its changes could not be recorded at all. */
  incomplete?: true;
}

export interface Project {
  root: string;
  projectDir: string;
  /** More folders that the user has added to the project. */
  added?: readonly string[];
}

/** One project's checkpoints. */
export class Store {
  readonly root: string;
  /** The project's folders, from `root`. */
  readonly roots: string[];
  readonly dir: string;
  readonly blobs: GitBlobs;
  readonly copies: Copies;

  constructor(
    { root, projectDir, added = [] }: Project,
    readonly host: Host,
    temp = new TemporaryFolder(),
  ) {
    this.root = root;
    const others = added.filter((one) => !isInside(root, one));
    this.roots = ['', ...others.map((one) => withSlashes(relative(root, one)))];
    this.dir = projectPath(projectDir, 'checkpoints');
    this.blobs = new GitBlobs(root, host, join(this.dir, 'v1/git'));
    this.copies = new Copies(this.dir, temp, this.blobs);
  }

  /** Newest first, each read when it is reached. `since` leaves out older saves. */
  *turns(since = 0): Generator<TurnRecord> {
    const files = TURN_FOLDERS.flatMap((folder) =>
      listStored(join(this.dir, folder)).map((name) => ({ folder, name })),
    ).sort((a, b) => (a.name < b.name ? 1 : -1));
    const missed = new Set<string>();
    for (const { folder, name } of files) {
      const file = join(this.dir, folder, name);
      if (since && (blobInfo(file)?.modified ?? 0) < since) continue;
      const [, id, session] = MISSED.exec(name) ?? [];
      if (id && session) {
        missed.add(id);
        if (!blobInfo(this.turnFile(id))) yield missedTurn(id, session);
      }
      if (!name.endsWith('.json')) continue;
      const record = tryReadRecord<TurnRecord>(file);
      // Undo must stop at a damaged record, or it would take back the turn before.
      if (!record) {
        if (blobInfo(file)) yield missedTurn(name.replace('.json', ''), '');
      } else if (folder === 'v1/turns')
        yield fromVersion1(record as Version1Turn);
      else
        yield missed.has(record.id) ? { ...record, incomplete: true } : record;
    }
  }

  turnFile(id: string, folder: string = TURN_FOLDERS[1]): string {
    return join(this.dir, folder, `${id}.json`);
  }

  /** A running turn holds it. */
  turnLock(id: string): Lock {
    return lockOn(this.turnFile(id));
  }

  /** When a turn's record was last saved, or touched as a sign of life. */
  savedAt({ id, session }: TurnRecord): number {
    const files = TURN_FOLDERS.map((folder) => this.turnFile(id, folder));
    files.push(this.missedFile(id, session));
    return Math.max(...files.map((file) => blobInfo(file)?.modified ?? 0));
  }

  /** A finished turn that has nothing to tell is removed. */
  saveTurn(turn: TurnRecord): void {
    const { id, session } = turn;
    if (turn.open || hasEffects(turn))
      writeBlob(this.turnFile(id), JSON.stringify(turn));
    else removeStored(this.turnFile(id));
    removeStored(this.turnFile(id, 'v1/turns'));
    removeStored(this.missedFile(id, session));
  }

  removeTurn({ id, session, index, prompt }: TurnRecord): void {
    this.saveTurn({ id, session, index, prompt, changes: [], uncovered: [] });
  }

  /** Notes that a turn changed files which no record holds. */
  markMissed(id: string, session: string): void {
    writeBlob(this.missedFile(id, session), '');
  }

  latestSnapshot(): Chunk | undefined {
    return tryReadRecord<Chunk>(join(this.dir, LATEST));
  }

  /** An empty one if it is gone. */
  loadSnapshot(chunk: Chunk | undefined): Snapshot {
    const { packs } = this.copies;
    const text = chunk && packs.read(chunk)?.toString();
    return new Snapshot(packs, text ? JSON.parse(text) : undefined);
  }

  /** Stores it as the latest. */
  async saveSnapshot({ folders, commits }: Snapshot): Promise<Chunk> {
    const stored: StoredSnapshot = { folders: [...folders], commits };
    const writer = this.copies.writer(() => PACKS);
    const chunk = writer.add(Buffer.from(JSON.stringify(stored)));
    await writer.flush();
    writeBlob(join(this.dir, LATEST), JSON.stringify(chunk));
    return chunk;
  }

  forgetLatest(): void {
    removeStored(join(this.dir, LATEST));
  }

  private missedFile(id: string, session: string): string {
    const name = `${id}.${session.replace(/\W/g, '_')}.missed`;
    return join(this.dir, TURN_FOLDERS[1], name);
  }
}

/** Whether undo has to stop at this turn. */
export function hasEffects(turn: TurnRecord): boolean {
  const { changes, refs = [], uncovered, stays = [], incomplete } = turn;
  return (
    incomplete === true ||
    changes.some(({ quiet }) => !quiet) ||
    refs.length + uncovered.length + stays.length > 0
  );
}

function missedTurn(id: string, session: string): TurnRecord {
  const nothing = { index: -1, prompt: '', changes: [], uncovered: [] };
  return { id, session, ...nothing, incomplete: true };
}
