import { App } from '../../app/app.ts';
import { writeErr } from '../../platform/stdio.ts';
import {
  openDataFolder,
  wantsVault,
} from '../../services/config/data-folder.ts';
import { runPrint } from '../print/index.ts';
import { withPipedInput } from '../print/stdin.ts';
import type { RunFlags } from './options.ts';
import { prepareStart, startNotices } from './start.ts';

const PRINT_MAX_REPLIES = 50;

/** The command without a subcommand: talk to the agent. */
export async function run(prompt: string, flags: RunFlags): Promise<number> {
  if (
    !flags.print &&
    flags.outputFormat === 'text' &&
    process.stdin.isTTY &&
    process.stdout.isTTY
  ) {
    if (!flags.demo && !flags.ephemeral) await offerVaultIfWanted();
    return (await import('./interactive.ts')).runInteractive(prompt, flags);
  }
  const start = await prepareStart(prompt, {
    ...flags,
    verbose: flags.verbose || flags.demo,
  });
  const app = new App(start.config);
  try {
    const session = await app.openSession({
      maxReplies: PRINT_MAX_REPLIES,
      ...start.session,
      attended: false,
    });
    for (const notice of startNotices(start, session))
      writeErr(`minicode: ${notice}`);
    return await runPrint(session, {
      prompt: flags.demo ? start.prompt : await withPipedInput(start.prompt),
      typed: start.prompt,
      format: flags.outputFormat,
      logLevel: start.config.get((all) => all.logLevel),
    });
  } finally {
    await app.close();
  }
}

export async function offerVaultIfWanted(): Promise<void> {
  const { folders, policy } = await openDataFolder(process.env);
  if (wantsVault(folders, policy))
    await (await import('./vault-prompts.ts')).offerVault();
}
