import type { Tool as RemoteTool } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool.ts';
import { head } from '../../platform/clip.ts';
import type { McpServer } from '../../services/mcp/server.ts';
import { promptParts, resourcePart, toResult } from './content.ts';
import { askForm } from './elicit.ts';
import { claimName } from './names.ts';

const MAX_TITLE_CHARS = 120;

/**
 * None declares its accesses, whatever the server hints. The helpers are named
 * like the server's own tools, so that one rule covers them all.
 */
export function toolsOf(server: McpServer, taken: Set<string>): Tool[] {
  const { resources, prompts } = server.client?.capabilities ?? {};
  return [
    ...server.offer.tools.map((tool) => remoteTool(server, tool)),
    ...(resources ? resourceTools(server) : []),
    ...(prompts ? promptTools(server) : []),
  ].map((tool) => ({
    ...tool,
    name: claimName(server.name, tool.name, taken),
  }));
}

function remoteTool(
  server: McpServer,
  { name, description = '', inputSchema }: RemoteTool,
): Tool {
  return defineTool({
    name,
    description,
    parameters: inputSchema,
    // The server judges its own arguments.
    input: z.record(z.string(), z.unknown()),
    title: (input) => head(JSON.stringify(input), MAX_TITLE_CHARS),
    preview: (input) => ({
      kind: 'text',
      text: JSON.stringify(input, null, 2),
    }),
    async run(input, context) {
      const { cwd, signal, progress: show } = context;
      const result = await server.use(cwd, (client) =>
        client.callTool(name, input, {
          signal,
          onForm: (form) => askForm(server.name, form, context),
          onProgress: ({ progress, total, message = '' }) =>
            show({
              kind: 'text',
              text: `${progress}${total ? `/${total}` : ''} ${message}`.trim(),
            }),
        }),
      );
      return toResult(result);
    },
  });
}

function resourceTools(server: McpServer): Tool[] {
  return [
    defineTool({
      name: 'list_resources',
      description: "List this server's resources.",
      input: z.object({}),
      async run(_, { cwd, signal }) {
        const all = await server.use(cwd, (client) =>
          client.listResources({ signal }),
        );
        return all
          .map(
            (one) =>
              `${'uri' in one ? one.uri : one.uriTemplate}: ${one.description ?? one.name}`,
          )
          .join('\n');
      },
    }),
    defineTool({
      name: 'read_resource',
      description: 'Read a resource.',
      input: z.object({ uri: z.string() }),
      title: ({ uri }) => uri,
      async run({ uri }, { cwd, signal }) {
        const { contents } = await server.use(cwd, (client) =>
          client.readResource(uri, { signal }),
        );
        return contents.length > 0
          ? { content: contents.map(resourcePart) }
          : '';
      },
    }),
  ];
}

function promptTools(server: McpServer): Tool[] {
  return [
    defineTool({
      name: 'list_prompts',
      description: "List this server's prompts.",
      input: z.object({}),
      run: () =>
        server.offer.prompts.map((prompt) => JSON.stringify(prompt)).join('\n'),
    }),
    defineTool({
      name: 'get_prompt',
      description: 'Fill in a prompt.',
      input: z.object({
        name: z.string(),
        arguments: z.record(z.string(), z.coerce.string()).optional(),
      }),
      title: ({ name }) => name,
      async run(input, { cwd, signal }) {
        const filled = await server.use(cwd, (client) =>
          client.getPrompt(input.name, input.arguments, { signal }),
        );
        return filled.messages.length > 0
          ? { content: promptParts(filled) }
          : '';
      },
    }),
  ];
}
