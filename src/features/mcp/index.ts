/**
 * Offers the model the tools of MCP servers, which `services/mcp/` speaks to.
 *
 * hub.ts holds the configured servers, and offers.ts turns their lists into
 * tools (tools.ts) and slash commands (prompts.ts), named by names.ts.
 *
 * - catalogue.ts lists the tools in the prompt; finder.ts lets the model search them.
 * - content.ts turns a server's answer into a result.
 * - elicit.ts puts a server's questions to the user.
 */
import type { Extension } from '../../agent/extension.ts';
import type { Config } from '../../services/config/index.ts';
import { findPlaces } from '../../services/mcp/places.ts';
import type { McpServers } from './hub.ts';

export function createMcpExtension(config: Config): Extension {
  let opened: Promise<McpServers> | undefined;
  const hub = (): Promise<McpServers> => {
    opened ??= import('./hub.ts').then(({ McpServers }) =>
      McpServers.open(config),
    );
    return opened;
  };
  return {
    name: 'mcp',
    commands: [
      {
        name: 'mcp',
        usage: '[retry]',
        description: 'show the MCP servers, or retry those that failed',
        chinese: '显示 MCP 服务器，或重试失败的连接',
        anytime: true,
        run: async (args, session) => (await hub()).report(args, session),
      },
    ],
    async load() {
      if (findPlaces(config).length === 0) return [];
      const { serversExtension } = await import('./extension.ts');
      return [serversExtension(await hub())];
    },
  };
}
