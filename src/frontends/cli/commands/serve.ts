import { type Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../../../platform/errors.ts';
import { onStopSignal } from '../../../platform/signals.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { EXIT_CODES } from '../../../protocol/report.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { isLocked } from '../../../services/config/missing.ts';
import { addPermissionOptions, type RunFlags } from '../options.ts';
import { prepareStart, type Start, startNotices } from '../start.ts';

interface ServeFlags extends RunFlags {
  host: string;
  port: number;
}

export function define(command: Command): void {
  command
    .option('--port <n>', 'the port; 0 picks a free one', portNumber, 7860)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--model <name>', 'the model to use')
    .option('--provider <name>', 'a preset, or a key of "providers"')
    .option('--demo', 'serve a scripted model in a scratch project');
  addPermissionOptions(command).action(async (flags: ServeFlags) => {
    const start = await prepareStart('', flags);
    if (await unlocked(start)) await serve(start, flags);
    else process.exitCode = EXIT_CODES.interrupted;
  });
}

async function serve(start: Start, { host, port }: ServeFlags): Promise<void> {
  const { Hub } = await import('../../server/hub.ts');
  const { listen } = await import('../../server/index.ts');
  const { config, flags, session } = start;
  const mode = config.get((all) => all.permissions?.mode);
  if (mode) config.policy.checkMode(mode);
  const settings = config.layers.find(({ kind }) => kind === 'flags')?.settings;
  const hub = new Hub({
    config,
    session,
    load: (cwd) =>
      loadConfig(settings, {
        cwd,
        keyring: config.keyring,
        ephemeral: flags.demo,
      }),
    notices: (its, opened) => startNotices({ ...start, config: its }, opened),
  });
  try {
    const server = listen(hub, host, port);
    const stopped = new Promise<void>(onStopSignal);
    if (!server.loopback) {
      writeErr(
        `minicode: other machines can reach ${host}, and nothing is encrypted. Whoever sees the token can run commands as you.`,
      );
    }
    await hub.platforms
      .start()
      .catch((error) => writeErr(`minicode: ${messageOf(error)}`));
    writeOut(server.url);
    await stopped;
    await server.stop();
  } finally {
    await hub.close();
  }
}

/** False if the user would rather leave than give the passphrase. */
async function unlocked({ config, flags }: Start): Promise<boolean> {
  if (flags.demo || !isLocked(config)) return true;
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    // A passphrase that was given and is wrong stops it, with the reason.
    if (config.keyring.passphrase) config.endpoint();
    writeErr(
      'minicode: the API key is sealed. Press Unlock in the page, or start with MINICODE_PASSPHRASE.',
    );
    return true;
  }
  return (await import('../../setup/unlock.ts')).unlock(config);
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected a number from 0 to 65535.');
}
