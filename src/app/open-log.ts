import { UsageError } from '../platform/errors.ts';
import { note } from '../protocol/message.ts';
import type { SessionLog } from '../services/store/log.ts';
import type { SessionStore } from '../services/store/sessions.ts';
import type { StoredLog } from '../services/store/stored-log.ts';

const MAX_NAME_CHARS = 64;

/** The stored conversation that a session starts from. */
export type SessionSource =
  /** The latest that is not archived; else a new one. */
  | { kind: 'continue' }
  | { kind: 'resume'; id: string }
  | { kind: 'fork'; id: string }
  /** Opens it, or creates it. */
  | { kind: 'named'; name: string };

interface Folders {
  cwd: string;
  projectDir: string;
}

/** A log that is already open is given as it is. */
export function openLog(store: SessionStore, from?: SessionSource): StoredLog {
  const resume = (id: string): StoredLog => {
    const live = store.liveLog(id);
    if (live) {
      if (live.labels.archived) store.update(id, { archived: false });
      return live;
    }
    const info = store.find(id);
    return store.liveLog(info.id) ? resume(info.id) : store.resume(info);
  };
  switch (from?.kind) {
    case undefined:
      return store.create();
    case 'resume':
      return resume(from.id);
    case 'fork':
      return store.fork((store.liveLog(from.id) ?? store.find(from.id)).id);
    case 'named': {
      const name = checkName(from.name);
      const id = store.named(name);
      return id ? resume(id) : store.create(name);
    }
    case 'continue': {
      const latest = store.latest();
      if (latest) return store.liveLog(latest.id) ?? store.resume(latest);
      const log = store.create();
      log.problems.push(
        'This project has no session to continue, so this is a new one.',
      );
      return log;
    }
  }
}

/** The paths in earlier messages are wrong once a folder has moved. */
export function tellOfMoves(log: SessionLog, now: Folders): void {
  const was = log.state<Folders>('folders');
  if (was?.cwd === now.cwd && was.projectDir === now.projectDir) return;
  if (was) {
    const moves = [
      ['The working folder', was.cwd, now.cwd],
      ['The folder of stored output', was.projectDir, now.projectDir],
    ]
      .filter(([, from, to]) => from !== to)
      .map(([what, from, to]) => `${what} has moved from ${from} to ${to}.`);
    const parts = [note(`${moves.join(' ')} Adjust earlier paths to match.`)];
    log.append({ type: 'message', message: { role: 'user', parts } });
  }
  log.setState('folders', { cwd: now.cwd, projectDir: now.projectDir });
}

function checkName(given: string): string {
  const name = given.trim().normalize();
  if (name && name.length <= MAX_NAME_CHARS && !/\p{Cc}/u.test(name)) {
    return name;
  }
  throw new UsageError(
    `A session's name is one line of 1 to ${MAX_NAME_CHARS} characters.`,
  );
}
