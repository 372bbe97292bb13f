import type { Session } from '../../agent/session.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import type { Tool } from '../../agent/tool.ts';
import type { McpServer } from '../../services/mcp/server.ts';
import { commandsOf } from './prompts.ts';
import { toolsOf } from './tools.ts';

interface Offer {
  source: McpServer['offer'];
  tools: Tool[];
  commands: SlashCommand[];
}

/** The servers' tools and prompts as minicode's, remade when a list changes. */
export class Offers {
  private readonly made = new Map<McpServer, Offer>();

  constructor(private readonly servers: readonly McpServer[]) {}

  get all(): Offer[] {
    return this.servers.map((server) => this.of(server));
  }

  /** Without the tools that the session's rules hide. */
  visible(server: McpServer, session: Session): Tool[] {
    const offered = new Set(session.tools.offered.map(({ name }) => name));
    return this.of(server).tools.filter(({ name }) => offered.has(name));
  }

  private of(server: McpServer): Offer {
    const known = this.made.get(server);
    if (known?.source === server.offer) return known;
    this.made.delete(server);
    const others = [...this.made.values()];
    const taken = (kind: 'tools' | 'commands'): Set<string> =>
      new Set(others.flatMap((other) => other[kind].map(({ name }) => name)));
    const offer = {
      source: server.offer,
      tools: toolsOf(server, taken('tools')),
      commands: commandsOf(server, taken('commands')),
    };
    this.made.set(server, offer);
    return offer;
  }
}
