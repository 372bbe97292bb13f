import type { Session } from '../../agent/session.ts';
import { App } from '../../app/app.ts';
import { localModelFiles } from '../../app/models.ts';
import { writeOut } from '../../platform/stdio.ts';
import type { Translate } from '../../protocol/language.ts';
import { EXIT_CODES } from '../../protocol/report.ts';
import { NotConfigured } from '../../services/config/endpoint.ts';
import type { Config } from '../../services/config/index.ts';
import { travellingFiles } from '../../services/config/key-storage.ts';
import { isLocked, needsKey } from '../../services/config/missing.ts';
import { PICK_SESSION, type RunFlags } from './options.ts';
import { prepareStart, type Start, startNotices } from './start.ts';

/** Trust, then the wizard if need be, then the terminal UI; resolves to the exit code. */
export async function runInteractive(
  prompt: string,
  flags: RunFlags,
): Promise<number> {
  let start = await prepareStart(prompt, flags);
  const { spareDataDir } = start.config.folders;
  if (spareDataDir) {
    const { offerHome } = await import('./offer-home.ts');
    if (!(await offerHome(spareDataDir, await translator(start.config))))
      return EXIT_CODES.interrupted;
    start = await prepareStart(prompt, flags);
  }
  if (
    start.config.project.awaitingTrust().length > 0 &&
    start.config.folders.writable
  ) {
    const { offerTrust } = await import('./offer-trust.ts');
    if (
      !(await offerTrust(start.config.project, await translator(start.config)))
    )
      return EXIT_CODES.interrupted;
    start = await prepareStart(prompt, flags);
  }
  if (!flags.demo && isLocked(start.config)) {
    const { unlock } = await import('../setup/unlock.ts');
    if (!(await unlock(start.config))) return EXIT_CODES.interrupted;
  }
  if (!flags.demo && lacksSetup(start.config)) {
    const outcome = await wizard(start.config);
    if (outcome === 'cancelled') return EXIT_CODES.interrupted;
    start = await prepareStart(
      prompt,
      { ...flags, demo: outcome === 'demo' },
      start.config,
    );
  }
  if (await wantsPassphrase(start)) {
    const { sealAtTerminal } = await import('../setup/seal.ts');
    await sealAtTerminal(start.config);
    start = await prepareStart(prompt, start.flags, start.config);
  }
  return converse(start);
}

/** Whether a stick has a key to seal, or a sealed one that is not a model's. */
async function wantsPassphrase({ config, unsealed }: Start): Promise<boolean> {
  if (unsealed?.length) return true;
  if (config.keyring.passphrase || travellingFiles(config).length === 0)
    return false;
  const { keyFiles } = await import('../../services/config/stick-keys.ts');
  return (await keyFiles(config))
    .flatMap(({ keys }) => keys)
    .some(
      ({ sealed, path }) =>
        sealed &&
        path.length > 1 &&
        !/^(providers|headers)$/i.test(`${path[0]}`),
    );
}

async function converse(start: Start): Promise<number> {
  const { config, flags } = start;
  const { session, action } = await showUi(start);
  const t = await translator(config);
  const stored = config.folders.writable && session.log.messages.length > 0;
  if (action === 'exit') {
    if (stored)
      writeOut(
        t(
          `To go on with this session: minicode --resume ${session.id}${flags.worktree ? ` --worktree ${flags.worktree}` : ''}`,
        ),
      );
    return 0;
  }

  const next: RunFlags = {
    ...flags,
    demo: false,
    permissionMode: flags.demo ? undefined : session.permissions.mode,
    ...(stored && { continue: false, resume: session.id }),
  };
  const outcome = await wizard((await prepareStart('', next, config)).config);
  if (outcome === 'cancelled' && flags.demo) return EXIT_CODES.interrupted;
  // What was just chosen replaces a model that flags had named.
  const chosen = outcome === 'saved' && {
    model: undefined,
    provider: undefined,
  };
  return converse(
    await prepareStart(
      '',
      { ...next, ...chosen, demo: outcome === 'demo' },
      config,
    ),
  );
}

interface UiResult {
  session: Session;
  action: 'exit' | 'setup';
}

async function showUi(start: Start): Promise<UiResult> {
  const { runTui } =
    start.config.env.TERM === 'dumb'
      ? await import('../tui/plain.ts')
      : await import('../tui/index.ts');
  const pickSession = start.flags.resume === PICK_SESSION;
  const app = new App(start.config);
  try {
    const session = await app.openSession({
      ...start.session,
      ...(pickSession && { from: undefined }),
      attended: true,
      atTerminal: true,
    });
    const notices = startNotices(start, session);
    return await runTui({
      app,
      session,
      prompt: start.prompt || undefined,
      pickSession,
      notices,
      t: await translator(start.config, session),
    });
  } finally {
    await app.close();
  }
}

function lacksSetup(config: Config): boolean {
  if (localModelFiles(config).length > 0) return false;
  try {
    return needsKey(config);
  } catch (error) {
    if (error instanceof NotConfigured) return true;
    throw error;
  }
}

async function wizard(config: Config): Promise<'saved' | 'demo' | 'cancelled'> {
  return (await import('../setup/index.ts')).runWizard(config);
}

async function translator(
  config: Config,
  session?: Session,
): Promise<Translate> {
  if (config.language() === 'en') return (english) => english;
  return (await import('./chinese.ts')).chineseTranslator(session);
}
