import type { Command } from 'commander';
import { loadConfig } from '../../../services/config/index.ts';
import { addPermissionOptions, type RunFlags, settingsOf } from '../options.ts';
import { startNotices } from '../start.ts';

export function define(command: Command): void {
  command
    .option('--model <name>', 'the model to use')
    .option('--provider <name>', 'a preset, or a key of "providers"');
  addPermissionOptions(command).action(async (flags: RunFlags) => {
    const { serveAcp } = await import('../../acp/index.ts');
    await serveAcp({
      cwd: process.cwd(),
      tools: flags.tools,
      configure: (cwd, mcpServers) =>
        loadConfig({ ...settingsOf(flags), mcpServers }, { cwd }),
      notices: (config, session) =>
        startNotices(
          { flags, config, prompt: '', session: { cwd: session.cwd } },
          session,
        ),
    });
  });
}
