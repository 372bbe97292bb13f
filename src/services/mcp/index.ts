/**
 * The client side of MCP.
 *
 * places.ts lists where servers are configured, and entries.ts and
 * server-config.ts read each entry. server.ts follows one server's connection:
 * connect.ts opens it over HTTP or stdio.ts, and client.ts makes the requests,
 * through the SDK's client as lenient-client.ts adapts it.
 * sign-in.ts and oauth.ts log in, and logins.ts stores the tokens.
 */
export { McpClient, type McpOptions } from './client.ts';
export type { McpServerConfig } from './server-config.ts';
