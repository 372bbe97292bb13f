import { join } from 'node:path';
import { createRedactor } from '../../services/secrets/redact.ts';
import { listStored } from '../../services/storage/blobs.ts';
import { dataPath } from '../../services/storage/layout.ts';
import { readRecord, writeRecord } from '../../services/storage/records.ts';
import {
  type SessionInfo,
  SessionStore,
} from '../../services/store/sessions.ts';
import { DEFAULT_BOT } from './bots.ts';

interface Owner {
  bot: string;
  cwd: string;
}

export type Registered = SessionInfo & Owner;

/** The stored sessions of the server's folder, and those of its bots. */
export class Register {
  private readonly folder: string;

  constructor(
    private readonly stateDir: string,
    private readonly cwd: string,
  ) {
    this.folder = dataPath(stateDir, 'botSessions');
  }

  /** Leaves out those that are archived. */
  list(): Registered[] {
    const owners = this.owners();
    const folders = [...owners.values()].map(({ cwd }) => cwd);
    return [...new Set([this.cwd, ...folders])].flatMap((cwd) =>
      this.store(cwd)
        .list()
        .filter(({ id }) => cwd === this.cwd || owners.has(id))
        .filter(({ archived }) => !archived)
        .map((info) => ({
          ...info,
          cwd,
          bot: owners.get(info.id)?.bot ?? DEFAULT_BOT,
        })),
    );
  }

  async add(id: string, owner: Owner): Promise<void> {
    if (owner.bot === DEFAULT_BOT && owner.cwd === this.cwd) return;
    await writeRecord(join(this.folder, `${id}.json`), owner);
  }

  archive({ id, cwd }: Registered): void {
    this.store(cwd).update(id, { archived: true });
  }

  private owners(): Map<string, Owner> {
    const entries = listStored(this.folder).flatMap((name) => {
      const id = /^(\w+)\.json$/.exec(name)?.[1];
      const owner = id && readRecord<Owner>(join(this.folder, name));
      return owner ? [[id, owner] as const] : [];
    });
    return new Map(entries);
  }

  private store(cwd: string): SessionStore {
    return new SessionStore(this.stateDir, cwd, createRedactor([]));
  }
}
