/** Where Claude Code keeps its files on this computer. */
import { join } from 'node:path';
import type { Environment } from './host.ts';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  linux: '/etc/claude-code',
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export function personalClaudeFolder(
  home: string | undefined,
  env: Environment,
): string | undefined {
  return env.CLAUDE_CONFIG_DIR || (home && join(home, '.claude'));
}

/** An administrator's, for every user. */
export function managedClaudeFolder(): string | undefined {
  return MANAGED_FOLDERS[process.platform];
}
