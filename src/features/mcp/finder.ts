import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool.ts';
import { head } from '../../platform/clip.ts';
import type { McpServer } from '../../services/mcp/server.ts';
import { lineFor, search } from './catalogue.ts';
import { waitFor } from './hub.ts';
import type { Offers } from './offers.ts';

const PAGE = 40;
/** One silent server must not keep the others' tools from the model for long. */
const WAIT_FOR_ALL_MS = 5000;
const MAX_INSTRUCTIONS_CHARS = 2000;

export function finderTool(
  servers: readonly McpServer[],
  offers: Offers,
): Tool {
  return defineTool({
    name: 'McpTools',
    deferred: 'list or search MCP tools {query?, server?}',
    description:
      "List or search the MCP servers' tools. Naming a server waits for it, and shows its instructions.",
    input: z.object({
      query: z.string().optional(),
      server: z.string().optional(),
      offset: z.number().int().min(0).optional(),
    }),
    title: ({ query, server }) => query ?? server ?? '',
    accesses: () => [],
    async run({ query, server, offset = 0 }, { session }) {
      const chosen = servers.filter(
        ({ name }) => !server || name.toLowerCase() === server.toLowerCase(),
      );
      if (chosen.length === 0)
        throw new Error(
          `The servers are: ${servers.map(({ name }) => name).join(', ')}.`,
        );
      await waitFor(
        chosen,
        session,
        chosen.length > 1 ? WAIT_FOR_ALL_MS : undefined,
      );
      const all = chosen.flatMap((one) => offers.visible(one, session));
      const found = query?.trim() ? search(all, query) : all;
      const next = offset + PAGE;
      return [
        ...chosen.map(trouble),
        server &&
          head(chosen[0]?.client?.instructions ?? '', MAX_INSTRUCTIONS_CHARS),
        ...found.slice(offset, next).map((tool) => lineFor(tool, session)),
        found.length === 0 && 'No tools found.',
        found.length > next &&
          `${found.length - next} more: give a query, or offset ${next}.`,
      ]
        .filter(Boolean)
        .join('\n');
    },
  });
}

/** Why a server has no tools to show. */
export function trouble(server: McpServer): string | undefined {
  if (server.status === 'failed') return server.failure;
  return server.status === 'connecting'
    ? `MCP server "${server.name}" is still connecting. McpTools, given this server, waits for it.`
    : undefined;
}
