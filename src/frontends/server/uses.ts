import { configuredServers, findServer } from '../../app/identity/servers.ts';
import type { Uses } from '../../protocol/bot.ts';
import type { SessionIdentity } from '../../protocol/identity.ts';
import type { Hub } from './hub.ts';
import { findProvider } from './providers/list.ts';

export async function usesOfBot(hub: Hub, id: string): Promise<Uses> {
  hub.requireBot(id);
  return {
    bots: [],
    chats: await chatsWith(hub, ({ bot }) => bot === id),
    connections: connectionsOf(hub, [id]),
  };
}

export async function usesOfProvider(hub: Hub, name: string): Promise<Uses> {
  const { address, inForce } = findProvider(hub.config, name);
  const servers = configuredServers(hub.config);
  const bots = hub.bots
    .list()
    .filter(({ provider }) => (provider ? provider === name : inForce));
  const chats = await chatsWith(hub, ({ server }) => {
    const found = server && findServer(servers, server);
    if (!found || found.address !== address) return false;
    return found.provider === name || (inForce && found === servers[0]);
  });
  const ids = bots.map(({ id }) => id);
  return {
    bots: bots.map((bot) => bot.name),
    chats,
    connections: connectionsOf(hub, ids),
  };
}

/** Their titles. Archived ones count, since they can be restored. */
async function chatsWith(
  { catalog }: Hub,
  matches: (identity: SessionIdentity) => boolean,
): Promise<string[]> {
  const titles: string[] = [];
  for await (const [stored, log] of catalog.withLogs(catalog.list())) {
    if (matches(catalog.identityOf(stored, log))) titles.push(stored.title);
  }
  return titles;
}

function connectionsOf({ platforms }: Hub, bots: string[]): string[] {
  return platforms
    .list()
    .filter(({ bot }) => bots.includes(bot))
    .map(({ name }) => name);
}
