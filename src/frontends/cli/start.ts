import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { SessionOptions } from '../../app/app.ts';
import { whyUnwritable } from '../../platform/folders.ts';
import { type Config, loadConfig } from '../../services/config/index.ts';
import { travellingFiles } from '../../services/config/key-storage.ts';
import {
  configuredOpenings,
  missingFolders,
} from '../../services/config/openings.ts';
import type { Sealing } from '../../services/config/stick-keys.ts';
import { type RunFlags, settingsOf, sourceOf } from './options.ts';

/** What the flags come to, for any front end. */
export interface Start extends Partial<Sealing> {
  flags: RunFlags;
  prompt: string;
  config: Config;
  session: Omit<SessionOptions, 'attended'>;
}

export async function prepareStart(
  prompt: string,
  flags: RunFlags,
  earlier?: Config,
): Promise<Start> {
  const { appendSystemPrompt: appended } = flags;
  const extensions: Extension[] = appended
    ? [{ name: '--append-system-prompt', promptSection: () => appended }]
    : [];
  const session = {
    extensions,
    cwd: process.cwd(),
    from: sourceOf(flags),
    tools: flags.tools,
    agent: flags.agent,
    ...(flags.maxTurns && { maxReplies: flags.maxTurns }),
  };
  if (!flags.demo) {
    const { ephemeral } = flags;
    const settings = settingsOf(flags);
    let config = await loadConfig(settings, {
      ephemeral,
      keyring: earlier?.keyring,
    });
    if (flags.agent !== undefined) {
      const { asMainAgent } = await import(
        '../../features/subagents/main-agent.ts'
      );
      const agent = await asMainAgent(flags.agent, config, settings);
      extensions.push(agent.extension);
      config = await loadConfig(agent.settings, {
        ephemeral,
        keyring: config.keyring,
      });
    }
    return {
      flags,
      prompt,
      config,
      session,
      ...(await seal(config)),
    };
  }
  const { DEMO_PROMPT, demoModel } = await import('../../app/demo/model.ts');
  const { createDemoFolder, DEMO_PROJECT } = await import(
    '../../app/demo/project.ts'
  );
  const cwd = createDemoFolder();
  const allow = [`Bash(${DEMO_PROJECT.testCommand})`];
  const settings = settingsOf({ permissionMode: 'auto', ...flags, allow });
  const config = await loadConfig(settings, { cwd, ephemeral: true });
  return {
    flags,
    prompt: DEMO_PROMPT,
    config,
    session: { ...session, cwd, from: undefined, model: demoModel },
  };
}

async function seal(config: Config): Promise<Sealing | undefined> {
  if (travellingFiles(config).length === 0) return undefined;
  const { sealStick } = await import('../../services/config/stick-keys.ts');
  return sealStick(config);
}

/** What the user should know before the first prompt. */
export function startNotices(
  { flags, config, sealed = [], unsealed = [] }: Start,
  session: Session,
): string[] {
  const { project, folders } = config;
  const untrusted = project.awaitingTrust().slice(0, 3).join(', ');
  const forced = !folders.writable && !flags.ephemeral && !flags.demo;
  return [
    flags.demo &&
      'Demo: a scripted model drives the real tools in a scratch project.',
    untrusted &&
      `Not trusted, so only its deny and ask rules apply: ${untrusted}. Read it, then run "minicode trust".`,
    forced && `${whyUnwritable(folders)}, so nothing of this run is kept.`,
    ...sealed.map(
      (path) => `The keys in ${path} are now sealed with your passphrase.`,
    ),
    ...unsealed.map(
      (path) =>
        `${path} holds a key that whoever finds this folder can read. To seal it, start minicode in a terminal or with a MINICODE_PASSPHRASE of at least 8 characters.`,
    ),
    ...config.layers.flatMap(({ problems }) => problems ?? []),
    ...missingFolders(configuredOpenings(config, session.cwd)).map(
      (path) => `${path} does not exist, so the sandbox cannot open it.`,
    ),
    ...session.log.problems,
  ].filter((notice): notice is string => Boolean(notice));
}
