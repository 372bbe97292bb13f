// What the official MCP conformance suite starts, with a server's address.
import { createHttpClient } from '../../src/platform/http.ts';
import type { JsonObject } from '../../src/protocol/message.ts';
import { statusOf } from '../../src/services/mcp/connect.ts';
import {
  McpClient,
  type McpServerConfig,
} from '../../src/services/mcp/index.ts';
import {
  type Login,
  machineProvider,
  renewingProvider,
} from '../../src/services/mcp/oauth.ts';
import { signIn } from '../../src/services/mcp/sign-in.ts';

/** A person would give up on a server that keeps sending them to log in. */
const MAX_LOGINS = 2;

const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? '';
const config: McpServerConfig = {
  url: process.argv.at(-1),
  oauth: {
    clientId: given.client_id,
    clientSecret: given.client_secret,
    privateKey: given.private_key_pem,
    algorithm: given.signing_algorithm,
    grant: scenario.includes('client-credentials')
      ? 'client_credentials'
      : undefined,
    // The suite expects this name. Nothing fetches it.
    clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
  },
};
const http = createHttpClient({ env: {} });

/** Plays the model, which calls every tool, and the user, who accepts every form as it is. */
async function callTools(login: Login | undefined): Promise<void> {
  const client = await McpClient.connect('conformance', config, {
    http,
    authProvider: login
      ? renewingProvider(login, async () => {})
      : machineProvider(config),
  });
  try {
    const tools = await client.listTools();
    // This scenario's server takes no calls.
    if (scenario === 'json-schema-ref-no-deref') return;
    const inputs: Record<string, JsonObject> = {
      add_numbers: { a: 2, b: 3 },
      json_schema_echo: { schema: tools[0]?.inputSchema },
    };
    const calls: { name: string; arguments?: JsonObject }[] =
      given.toolCalls ??
      tools.map(({ name }) => ({ name, arguments: inputs[name] }));
    for (const call of calls)
      await client.callTool(call.name, call.arguments, {
        onForm: async () => ({ action: 'accept', content: {} }),
      });
    if (client.capabilities.resources) {
      const [first] = await client.listResources();
      if (first && 'uri' in first) await client.readResource(first.uri);
    }
    const [prompt] = await client.listPrompts();
    if (prompt) await client.getPrompt(prompt.name);
  } finally {
    await client.close();
  }
}

let login: Login | undefined;
for (let logins = 0; ; logins++) {
  try {
    await callTools(login);
    break;
  } catch (error) {
    if (statusOf(error) !== 401 || logins === MAX_LOGINS) throw error;
    // As `minicode mcp login` does. The suite's consent page agrees at once.
    login = await signIn(config, http, (page) => http.fetch(page), login);
  }
}
