// A stdio server from the official SDK that speaks only revision 2026-07-28.
import {
  acceptedContent,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const form = z.object({
  region: z.enum(['us', 'eu']).default('eu'),
  copies: z.number().int().min(1).max(5),
});
const say = (text) => ({ content: [{ type: 'text', text }] });

serveStdio(
  () => {
    const server = new McpServer({ name: 'modern', version: '1' });
    server.registerTool('deploy', {}, ({ mcpReq: { inputResponses } }) => {
      if (inputResponses)
        return say(
          JSON.stringify(acceptedContent(inputResponses, 'f', form) ?? 'no'),
        );
      const f = inputRequired.elicit({
        message: 'Where to?',
        requestedSchema: form,
      });
      return inputRequired({ inputRequests: { f } });
    });
    server.registerTool('grow', {}, () => {
      server.registerTool('grown', {}, () => say('new'));
      return say('grew');
    });
    return server;
  },
  { legacy: 'reject' },
);
