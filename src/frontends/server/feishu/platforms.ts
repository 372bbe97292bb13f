import { UsageError } from '../../../platform/errors.ts';
import { Queue } from '../../../platform/queue.ts';
import { createRedactor } from '../../../services/secrets/redact.ts';
import { removeStored } from '../../../services/storage/blobs.ts';
import type { Hub } from '../hub.ts';
import type { Bridge } from './bridge.ts';
import type { Connection, Settings, Status } from './connection.ts';
import { ledgerPath } from './ledger.ts';
import type { PairingCode } from './pairing.ts';
import { readConnections, storableSecret, updateConnections } from './store.ts';

/** The stored connections, with a bridge running for each that is enabled. */
export class Platforms {
  private connections: Connection[] = [];
  private readonly bridges = new Map<string, Bridge>();
  private readonly changes = new Queue();

  constructor(private readonly hub: Hub) {}

  async start(): Promise<void> {
    await this.changes.add(async () =>
      this.apply(await readConnections(this.hub.config)),
    );
  }

  /** Stops the connections whose bot is gone, and tries again those that could not start. */
  refresh(): Promise<void> {
    return this.changes.add(() => this.apply(this.connections));
  }

  stop(): void {
    for (const bridge of this.bridges.values()) bridge.stop();
    this.bridges.clear();
  }

  list(): Status[] {
    const redact = createRedactor(this.hub.config.secrets());
    return this.connections.map(({ appSecret, ...shown }) => ({
      ...shown,
      hasSecret: Boolean(appSecret),
      pairing: this.bridges.get(shown.id)?.pairing.current,
      ...redact(
        this.bridges.get(shown.id)?.health ?? { state: 'off' as const },
      ),
    }));
  }

  /** Returns the new connection's id. */
  async add(settings: Settings): Promise<string> {
    const blank = {
      ...settings,
      id: crypto.randomUUID(),
      appSecret: undefined,
      users: [],
    };
    await this.change((all) => [...all, this.settle(blank, settings, all)]);
    return blank.id;
  }

  update(id: string, settings: Settings): Promise<void> {
    return this.edit(id, (one, all) => this.settle(one, settings, all));
  }

  async remove(id: string): Promise<void> {
    await this.change((all) => all.filter((one) => one.id !== id));
    removeStored(ledgerPath(this.hub.stateDir, id));
  }

  pair(id: string): PairingCode {
    const bridge = this.bridges.get(id);
    if (!bridge) throw new UsageError('Switch the connection on first.');
    return bridge.pairing.issue();
  }

  unpair(id: string, user: string): Promise<void> {
    return this.edit(id, (one) => ({
      ...one,
      users: one.users.filter((other) => other !== user),
    }));
  }

  /** A secret goes only to the domain it was given for, and user ids are an app's own. */
  private settle(
    old: Connection,
    settings: Settings,
    all: Connection[],
  ): Connection {
    const { domain, appId, appSecret, bot } = settings;
    if (!this.hub.bots.get(bot))
      throw new UsageError(`There is no bot "${bot}".`);
    if (
      all.some(
        (one) => one !== old && one.appId === appId && one.domain === domain,
      )
    )
      throw new UsageError('That app has a connection already.');
    const { passphrase, ...stored } = settings;
    const sameDomain = domain === old.domain;
    const kept = sameDomain ? old.appSecret : undefined;
    return {
      ...stored,
      id: old.id,
      appSecret: appSecret
        ? storableSecret(this.hub.config, appSecret, passphrase)
        : kept,
      users: sameDomain && appId === old.appId ? old.users : [],
    };
  }

  private edit(
    id: string,
    edit: (one: Connection, all: Connection[]) => Connection,
  ): Promise<void> {
    return this.change((all) =>
      all.map((one) => (one.id === id ? edit(one, all) : one)),
    );
  }

  private change(edit: (all: Connection[]) => Connection[]): Promise<void> {
    return this.changes.add(async () => {
      const next = await updateConnections(this.hub.config, edit);
      await this.apply(next);
    });
  }

  private async apply(connections: Connection[]): Promise<void> {
    this.connections = connections;
    for (const [id, bridge] of this.bridges) {
      const next = connections.find((one) => one.id === id);
      if (next && bridge.adopt(next)) continue;
      bridge.stop();
      this.bridges.delete(id);
    }
    for (const one of connections) {
      if (one.enabled && !this.bridges.has(one.id)) await this.connect(one);
    }
  }

  private async connect(connection: Connection): Promise<void> {
    const { Bridge } = await import('./bridge.ts');
    const bridge = new Bridge(this.hub, connection, (user) =>
      this.edit(connection.id, (one) => ({
        ...one,
        users: [...one.users, user],
      })),
    );
    this.bridges.set(connection.id, bridge);
    await bridge.start();
  }
}
