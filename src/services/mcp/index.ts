export { McpClient, type McpOptions } from './client.ts';
export type { McpServerConfig } from './server-config.ts';
