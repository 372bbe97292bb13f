import { isatty } from 'node:tty';
import { App } from '../../app/app.ts';
import { UsageError } from '../../platform/errors.ts';
import { writeErr } from '../../platform/stdio.ts';
import {
  openDataFolder,
  wantsVault,
} from '../../services/config/data-folder.ts';
import { RunDeadline } from '../print/deadline.ts';
import { runPrint } from '../print/index.ts';
import { PipedInput } from '../print/stdin.ts';
import type { RunFlags } from './options.ts';
import { prepareStart, startNotices } from './start.ts';

const PRINT_MAX_REPLIES = 50;

/** The command without a subcommand: talk to the agent. */
export async function run(prompt: string, flags: RunFlags): Promise<number> {
  if (flags.worktree === undefined) return runHere(prompt, flags);
  const { inWorktree } = await import('./worktree.ts');
  return inWorktree(flags.worktree, flags, (all) => runHere(prompt, all));
}

async function runHere(prompt: string, flags: RunFlags): Promise<number> {
  const { outputFormat: format, jsonSchema, maxSeconds } = flags;
  const isStreamed = flags.inputFormat === 'stream-json';
  const isScript =
    flags.print ||
    format !== 'text' ||
    isStreamed ||
    jsonSchema !== undefined ||
    maxSeconds;
  if (!isScript && isatty(0) && isatty(1)) {
    if (!flags.demo && !flags.ephemeral) await offerVaultIfWanted();
    return (await import('./interactive.ts')).runInteractive(prompt, flags);
  }
  if (isStreamed && format === 'json')
    throw new UsageError(
      '--input-format stream-json gives a result for each prompt, so use --output-format stream-json.',
    );
  const deadline = maxSeconds ? new RunDeadline(maxSeconds, format) : undefined;
  const schema =
    jsonSchema === undefined
      ? undefined
      : await (await import('../print/structured.ts')).loadAnswerSchema(
          jsonSchema,
        );
  const start = await prepareStart(prompt, {
    ...flags,
    verbose: flags.verbose || flags.demo,
  });
  const app = new App(start.config, schema ? [schema.extension] : []);
  try {
    const session = await app.openSession({
      maxReplies: PRINT_MAX_REPLIES,
      ...start.session,
      attended: false,
    });
    for (const notice of startNotices(start, session))
      writeErr(`minicode: ${notice}`);
    const piped = flags.demo || isStreamed ? undefined : new PipedInput();
    return await runPrint(session, {
      prompt: (await piped?.after(start.prompt)) ?? start.prompt,
      piped,
      typed: start.prompt,
      format,
      isStreamed,
      schema,
      deadline,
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
