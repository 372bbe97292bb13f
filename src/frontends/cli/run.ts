import { App, type SessionOptions } from '../../app/app.ts';
import { writeErr } from '../../platform/stdio.ts';
import { loadConfig } from '../../services/config/index.ts';
import type { Settings } from '../../services/config/schema.ts';
import { runPrint } from '../print/index.ts';
import { withPipedInput } from '../print/stdin.ts';
import { type RunFlags, settingsOf, sourceOf } from './options.ts';

const PRINT_MAX_REPLIES = 50;

interface Start {
  prompt: string;
  settings: Settings;
  session: Pick<SessionOptions, 'cwd' | 'model'>;
}

/** The command without a subcommand: talk to the agent. */
export async function run(prompt: string, flags: RunFlags): Promise<number> {
  const start = flags.demo ? await demoStart(flags) : ownStart(prompt, flags);
  const ephemeral = Boolean(flags.ephemeral || flags.demo);
  const config = await loadConfig(start.settings, {
    cwd: start.session.cwd,
    ephemeral,
  });
  const untrusted = config.project.untrustedFiles();
  if (untrusted.length > 0) {
    writeErr(
      `minicode: not trusted, so only its deny and ask rules apply: ${untrusted.slice(0, 3).join(', ')}. Read it, then run "minicode trust".`,
    );
  }
  if (!config.folders.writable && !ephemeral) {
    writeErr(
      `minicode: cannot write to ${config.folders.dataDir}, so nothing of this run is kept.`,
    );
  }
  const app = new App(config);
  try {
    const session = await app.openSession({
      ...start.session,
      from: sourceOf(flags),
      attended: false,
      tools: flags.tools,
      maxReplies: flags.maxTurns ?? PRINT_MAX_REPLIES,
    });
    for (const problem of session.log.problems)
      writeErr(`minicode: ${problem}`);
    return await runPrint(session, {
      prompt: flags.demo ? start.prompt : await withPipedInput(start.prompt),
      format: flags.outputFormat,
      logLevel: config.get((all) => all.logLevel),
    });
  } finally {
    await app.close();
  }
}

function ownStart(prompt: string, flags: RunFlags): Start {
  return {
    prompt,
    settings: settingsOf(flags),
    session: { cwd: process.cwd() },
  };
}

async function demoStart(flags: RunFlags): Promise<Start> {
  const { DEMO_PROMPT, demoModel } = await import('../../app/demo/model.ts');
  const { createDemoFolder, DEMO_PROJECT } = await import(
    '../../app/demo/project.ts'
  );
  writeErr(
    'Demo: a scripted model drives the real tools in a scratch project.',
  );
  return {
    prompt: DEMO_PROMPT,
    settings: settingsOf({
      ...flags,
      verbose: true,
      allow: [`Bash(${DEMO_PROJECT.testCommand})`],
    }),
    session: { cwd: createDemoFolder(), model: demoModel },
  };
}
