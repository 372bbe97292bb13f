import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { McpServer } from '../../services/mcp/server.ts';
import { catalogue } from './catalogue.ts';
import { finderTool, trouble } from './finder.ts';
import { type McpServers, waitFor } from './hub.ts';
import { prefixOf } from './names.ts';
import { Offers } from './offers.ts';

/** For all servers together. */
const NOTE_CHARS = 3000;
/** A run with nobody there prompts at once, before even a quick server is up. */
const HEAD_START_MS = 1000;

export function serversExtension(hub: McpServers): Extension {
  const { servers } = hub;
  const lifetime: Extension = {
    name: 'mcp-servers',
    onSessionStart: (session) => hub.join(session),
    onSessionEnd: (session) => void hub.sessions.delete(session),
    dispose: () => hub.close(),
  };
  if (servers.length === 0) return lifetime;

  const offers = new Offers(servers);
  const told = perSession(() => new Map<McpServer, string>());
  let firstPrompt = true;

  /** What has changed since the model was last told. */
  function news(session: Session): string | undefined {
    const changed = servers.flatMap((server) => {
      const text = trouble(server) ?? introduce(server, session);
      if (told(session).get(server) === text) return [];
      told(session).set(server, text);
      return text;
    });
    return changed.join('\n') || undefined;
  }

  function introduce(server: McpServer, session: Session): string {
    const tools = offers.visible(server, session);
    if (tools.length === 0)
      return `MCP server "${server.name}" has no tools for you.`;
    const list = catalogue(tools, session, NOTE_CHARS / servers.length);
    return `MCP server "${server.name}" has ${tools.length} tools, through UseTool:\n${list}`;
  }

  return {
    ...lifetime,
    tools: [finderTool(servers, offers)],
    laterTools: () => offers.all.flatMap(({ tools }) => tools),
    laterCommands: () => offers.all.flatMap(({ commands }) => commands),
    promptSection: () =>
      `MCP servers: ${servers.map(({ name }) => name).join(', ')}. Call their tools through UseTool, as mcp__SERVER__TOOL.`,
    async awaitName(name, session) {
      const own = servers.filter((server) =>
        name.toLowerCase().startsWith(prefixOf(server.name).toLowerCase()),
      );
      await waitFor(own, session);
      const failed = own.find(({ status }) => status === 'failed');
      if (failed) throw new Error(failed.failure);
    },
    async onPrompt(_, session) {
      if (firstPrompt && !session.setup.attended) {
        firstPrompt = false;
        await waitFor(servers, session, HEAD_START_MS);
      }
      for (const server of servers) {
        if (server.status === 'connecting' && !told(session).has(server)) {
          session.notify(
            'warning',
            `MCP server "${server.name}" has not answered yet; going on without waiting.`,
          );
        }
      }
      return news(session);
    },
    afterTool: (_call, _result, session) => news(session),
    beforeCompaction: (session) => void told(session).clear(),
  };
}
