/**
 * Stores sessions, each as one append-only file of JSON lines.
 *
 * projects.ts finds a project's folder in the data folder, by fingerprint.ts if
 * the project has moved. This file opens, forks and prunes the sessions there,
 * catalog.ts lists them, and search.ts searches them. log.ts is a session in memory; stored-log.ts also
 * appends each entry, in format.ts, to one of the storage service's journals.
 * repair.ts fills the gaps that a crash or a damaged line leaves, and snapshot.ts
 * makes a long session quick to resume.
 */

import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import type { Lock } from '../../platform/lock.ts';
import type { Redact } from '../secrets/redact.ts';
import {
  copyStored,
  isStored,
  makeFolder,
  readBlob,
} from '../storage/blobs.ts';
import { Journal, lockOn } from '../storage/journal.ts';
import { dataPath, projectPath } from '../storage/layout.ts';
import { inClear } from '../storage/vaults.ts';
import {
  changeLabels,
  eachSession,
  listSessions,
  logPath,
  type SessionInfo,
} from './catalog.ts';
import { headerLine, type Labels, parseHeader, parseLog } from './format.ts';
import type { SessionLog } from './log.ts';
import { projectFolder, relatedFolders, rememberProject } from './projects.ts';
import { missingResults } from './repair.ts';
import { loadLog } from './snapshot.ts';
import { type LogStorage, StoredLog, titleFrom } from './stored-log.ts';

export type { SessionInfo };

/** Lower case, and without the letters that look like digits. */
const ID_ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const ID_LENGTH = 8;
const MAX_EXAMPLES = 5;

/** The stored sessions of one working folder, and the way to the rest of its repository's. */
export class SessionStore {
  readonly projectDir: string;
  private readonly dir: string;
  private readonly device: number | undefined;
  private readonly live = new Set<StoredLog>();
  /** Where the logs of other folders' sessions are, once they have been found. */
  private readonly elsewhere = new Map<string, string>();
  private readonly nameLocks = new WeakMap<StoredLog, Lock>();
  private readonly storage: LogStorage;

  constructor(
    private readonly stateDir: string,
    private readonly cwd: string,
    redact: Redact,
  ) {
    this.projectDir = projectFolder(stateDir, cwd);
    this.dir = projectPath(this.projectDir, 'sessions');
    this.device = statSync(stateDir, { throwIfNoEntry: false })?.dev;
    this.storage = {
      redact,
      prepare: () => this.prepare(),
      copy: (id, text) => this.copy(id, text),
    };
  }

  /** Those that were started in this folder, newest first. */
  list(): SessionInfo[] {
    return listSessions(this.dir);
  }

  /** The newest of them that is not archived. */
  latest(): SessionInfo | undefined {
    return eachSession(this.dir).find(({ archived }) => !archived);
  }

  /** Those of every subfolder and worktree of the repository, newest first. */
  listAll(): SessionInfo[] {
    const others = relatedFolders(this.stateDir, this.cwd)
      .filter(({ projectDir }) => projectDir !== this.projectDir)
      .flatMap(({ cwd, projectDir }) =>
        listSessions(projectPath(projectDir, 'sessions')).map((info) => {
          this.elsewhere.set(info.id, projectDir);
          return { ...info, folder: cwd };
        }),
      );
    return [...this.list(), ...others].sort(
      (a, b) => b.updatedAt - a.updatedAt,
    );
  }

  /** By id, by name, or by the start of an id. A name holds only in its own folder. */
  find(query: string): SessionInfo {
    const wanted = query.trim().toLowerCase();
    let named: SessionInfo | undefined;
    for (const one of eachSession(this.dir)) {
      if (one.id === wanted) return one;
      if (answersTo(one, wanted)) named ??= one;
    }
    if (named) return named;
    const matches = this.listAll().filter(
      ({ id }) => wanted && id.startsWith(wanted),
    );
    if (matches[0] && matches.length === 1) return matches[0];
    const ids = matches.slice(0, MAX_EXAMPLES).map(({ id }) => id);
    throw new UsageError(
      ids.length > 0
        ? `Several sessions start with "${query}", such as ${ids.join(', ')}.`
        : `This project has no session "${query}". "minicode sessions list" shows those it has.`,
    );
  }

  /** A copy in memory: what is appended to it is not stored. */
  read(id: string): SessionLog {
    return parseLog(id, this.textOf(id));
  }

  update(id: string, { title, archived }: Omit<Labels, 'name'>): void {
    const changes = {
      ...(title !== undefined && {
        title: titleFrom(this.storage.redact(title)),
      }),
      ...(archived !== undefined && { archived }),
    };
    const log = this.liveLog(id);
    if (log) Object.assign(log.labels, changes);
    if (log && archived) this.nameLocks.get(log)?.release();
    if (log && !log.started) return;
    changeLabels(log ? this.logOf(id) : this.find(id).path, changes);
  }

  outputDir(id: string): string {
    return inClear(projectPath(this.projectDir, 'output', id));
  }

  /** The id of the session that answers to `name`, even if it is still empty. */
  named(name: string): string | undefined {
    const log = [...this.live].find(({ labels }) => answersTo(labels, name));
    return (log ?? this.answeringTo(name))?.id;
  }

  liveLog(id: string): StoredLog | undefined {
    return [...this.live].find((log) => log.id === id);
  }

  /** A new session is unlisted until its first message, so its name is locked. */
  create(name?: string): StoredLog {
    if (name === undefined) return this.createLog({});
    const key = Bun.hash(name.toLowerCase()).toString(36);
    const lock = lockOn(join(this.dir, `.name-${key}`));
    if (!this.reserve(lock)) {
      const log = this.createLog({});
      log.problems.push(
        `Session "${name}" is open in another minicode, so this one goes on as ${log.id}.`,
      );
      return log;
    }
    const made = this.answeringTo(name);
    if (made) {
      lock.release();
      return this.resume(made);
    }
    const log = this.createLog({ name });
    this.nameLocks.set(log, lock);
    return log;
  }

  /** Gives a fork if the session is not free to be written. */
  resume({ id, path, name, archived, folder }: SessionInfo): StoredLog {
    const journal = new Journal(path);
    const obstacle = claim(journal);
    if (obstacle) {
      const fork = this.fork(id);
      fork.problems.push(
        `Session ${id} ${obstacle}, so this one goes on in a fork, ${fork.id}.`,
      );
      return fork;
    }
    try {
      const source = loadLog(id, journal);
      if (archived) changeLabels(path, { archived: false });
      if (folder) {
        this.copyOutput(id, id);
        source.problems.push(
          `Session ${id} was started in ${folder}. It goes on here, where undo does not reach what it changed there.`,
        );
      }
      const labels = folder ? {} : { name };
      return this.adopt(
        new StoredLog(id, labels, journal, this.storage, source),
      );
    } catch (error) {
      journal.lock.release();
      throw error;
    }
  }

  fork(from: string): StoredLog {
    if (this.liveLog(from)?.started === false) return this.create();
    const text = this.textOf(from);
    // Refuses a newer format before anything is copied.
    parseLog(from, text.split('\n', 1)[0] ?? '');
    const { id, journal } = this.copy(from, text);
    const source = parseLog(id, journal.read().text);
    const log = new StoredLog(id, {}, journal, this.storage, source);
    log.save();
    return this.adopt(log);
  }

  close(log: StoredLog): void {
    if (this.live.delete(log)) log.close();
    this.nameLocks.get(log)?.release();
  }

  /** Where another program finds a session's log, now or later. */
  pathOf(id: string): string {
    return inClear(this.logOf(id));
  }

  private answeringTo(name: string): SessionInfo | undefined {
    return eachSession(this.dir).find((one) => answersTo(one, name));
  }

  private logOf(id: string): string {
    return logPath(projectPath(this.projectDirOf(id), 'sessions'), id);
  }

  private projectDirOf(id: string): string {
    return this.elsewhere.get(id) ?? this.projectDir;
  }

  private createLog(labels: Labels): StoredLog {
    const id = newId();
    const journal = new Journal(logPath(this.dir, id));
    return this.adopt(new StoredLog(id, labels, journal, this.storage));
  }

  private reserve(lock: Lock): boolean {
    try {
      this.prepare();
      return lock.take();
    } catch {
      // A disk that is full or gone is reported when the session is saved.
      return true;
    }
  }

  private adopt(log: StoredLog): StoredLog {
    for (const message of missingResults(log.messages)) {
      log.append({ type: 'message', message });
    }
    this.live.add(log);
    return log;
  }

  private textOf(id: string): string {
    return (
      this.liveLog(id)?.text() ?? readBlob(this.find(id).path)?.toString() ?? ''
    );
  }

  /** A fork has its own copy of the output, and so outlives its parent. */
  private copy(from: string, text: string): ReturnType<LogStorage['copy']> {
    const id = newId();
    const journal = new Journal(logPath(this.dir, id));
    const title =
      eachSession(dirname(this.logOf(from))).find(({ id }) => id === from)
        ?.title ?? parseHeader(text).title;
    const entries = text.replace(/^\{"type":"header".*?\}\r?\n/s, '');
    const moved = this.copyOutput(from, id)
      ? entries.replace(/(?<=output(?:\/|\\\\))\w+/g, (folder) =>
          folder === from ? id : folder,
        )
      : entries;
    journal.add(headerLine({ title }) + moved);
    if (!moved.endsWith('\n')) journal.add('\n');
    return { id, journal };
  }

  private copyOutput(from: string, to: string): boolean {
    const sources = [...new Set([this.projectDirOf(from), this.projectDir])]
      .map((folder) => inClear(projectPath(folder, 'output', from)))
      .filter((folder) => folder !== this.outputDir(to) && isStored(folder));
    try {
      for (const source of sources) copyStored(source, this.outputDir(to));
      return sources.length > 0;
    } catch {
      // A full disk: saving the log will report it.
      return false;
    }
  }

  private prepare(): void {
    if (!isStored(this.dir)) {
      // Where a stick was, nothing may be made on the disk beneath it.
      const mounted =
        statSync(this.stateDir).dev === this.device ||
        isStored(dataPath(this.stateDir, 'projects'));
      if (!mounted) throw new Error('its disk is gone');
      makeFolder(this.dir);
    }
    try {
      rememberProject(this.stateDir, this.cwd, this.projectDir);
    } catch {
      // The conversation matters more, and may still fit on a full disk.
    }
  }
}

/** Why the journal cannot be had, if it cannot. */
function claim(journal: Journal): string | undefined {
  try {
    return journal.claim() ? undefined : 'is open in another minicode';
  } catch (error) {
    return `cannot be locked (${messageOf(error)})`;
  }
}

function answersTo({ name, archived }: Labels, wanted: string): boolean {
  return !archived && name?.toLowerCase() === wanted.toLowerCase();
}

function newId(): string {
  return Array.from(
    { length: ID_LENGTH },
    () => ID_ALPHABET[Math.floor(Math.random() * ID_ALPHABET.length)],
  ).join('');
}
