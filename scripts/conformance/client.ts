// What the official MCP conformance suite starts, with a server's address.
import { createHttpClient } from '../../src/platform/http.ts';
import { statusOf } from '../../src/services/mcp/connect.ts';
import { McpClient, type McpOptions } from '../../src/services/mcp/index.ts';
import { renewingProvider } from '../../src/services/mcp/oauth.ts';
import { signIn } from '../../src/services/mcp/sign-in.ts';

const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const config = {
  url: process.argv.at(-1),
  oauth: { clientId: given.client_id, clientSecret: given.client_secret },
};
const http = createHttpClient({ env: {} });

async function callEveryTool(options: McpOptions): Promise<void> {
  const client = await McpClient.connect('conformance', config, options);
  try {
    for (const { name } of await client.listTools()) {
      await client.callTool(name, name === 'add_numbers' ? { a: 2, b: 3 } : {});
    }
  } finally {
    await client.close();
  }
}

try {
  await callEveryTool({ http });
} catch (error) {
  if (statusOf(error) !== 401) throw error;
  // As `minicode mcp login` does. The suite's consent page agrees at once.
  const login = await signIn(config, http, (page) => http.fetch(page));
  await callEveryTool({
    http,
    authProvider: renewingProvider(login, async () => {}),
  });
}
