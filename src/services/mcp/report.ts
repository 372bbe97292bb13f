import type { Config } from '../config/index.ts';
import { projectFiles } from './places.ts';
import type { McpServer } from './server.ts';

export function untrustedNotes(config: Config): string[] {
  if (config.project.trusted) return [];
  return projectFiles(config).map(
    (path) => `${path} is not in use until you run: minicode trust`,
  );
}

/** A line for each server, for a person. */
export function describeServers(servers: readonly McpServer[]): string[] {
  if (servers.length === 0)
    return ['No MCP servers. Add one with: minicode mcp add'];
  return servers.map(({ name, status, offer, problem, skipped, entry }) => {
    const detail =
      status === 'connected'
        ? `, ${offer.tools.length} tools, ${offer.prompts.length} prompts`
        : '';
    const why = [problem ?? [], ...skipped]
      .flat()
      .map((text) => `\n${text}`.replaceAll('\n', '\n  '))
      .join('');
    return `${name}: ${status}${detail} (${entry.target})${why}`;
  });
}
