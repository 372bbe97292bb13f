import type { Session } from '../../agent/session.ts';
import { head } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Launch } from '../../platform/process.ts';
import { chooseShell, shellLaunch } from '../../platform/shell.ts';
import type { JsonObject } from '../../protocol/message.ts';
import { execute } from './execute.ts';
import type { HookServices } from './index.ts';
import type { Hook, HookEvent } from './table.ts';
import { type HookOutput, interpret } from './verdict.ts';

const CLAUDE_MODES = {
  ask: 'default',
  auto: 'acceptEdits',
  plan: 'plan',
  full: 'bypassPermissions',
};
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `subject` is what matchers are held against, for events that have one. */
type Fire = (
  session: Session,
  event: HookEvent,
  fields: JsonObject,
  subject?: string,
) => Promise<HookOutput[]>;

/** Matching hooks run together, and the same command only once. */
export function createFire(
  hooks: readonly Hook[],
  services: HookServices,
): Fire {
  return async (session, event, fields, subject) => {
    const matching = hooks.filter(
      (hook) =>
        hook.event === event &&
        (subject === undefined || (hook.matcher?.test(subject) ?? true)),
    );
    if (matching.length === 0) return [];
    const input = JSON.stringify({
      session_id: session.id,
      transcript_path: services.transcriptPath(session),
      cwd: session.cwd,
      hook_event_name: event,
      permission_mode: CLAUDE_MODES[session.permissions.mode],
      ...fields,
    });
    const distinct = new Map(matching.map((hook) => [hook.command, hook]));
    return Promise.all(
      [...distinct.values()].map((hook) =>
        run(hook, `${input}\n`, session, services),
      ),
    );
  };
}

async function run(
  hook: Hook,
  input: string,
  session: Session,
  services: HookServices,
): Promise<HookOutput> {
  const stopped = session.turn?.signal;
  const timeout = AbortSignal.timeout(
    Math.min(Math.ceil(hook.seconds * 1000), LONGEST_TIMER_MS),
  );
  try {
    const signal = AbortSignal.any([timeout, stopped ?? timeout]);
    const said = interpret(
      await execute(launchOf(hook, session, services), input, signal),
    );
    if (said.message) session.notify('warning', said.message);
    if (said.halt) {
      session.notify('warning', said.halt);
      session.interrupt();
    }
    return session.setup.redact(said);
  } catch (error) {
    const why = timeout.aborted
      ? `it took over ${hook.seconds} s`
      : head(messageOf(error), 500);
    if (!stopped?.aborted) {
      session.notify(
        'warning',
        `The ${hook.event} hook ${head(hook.command, 80)} failed: ${why}`,
      );
    }
    return {};
  }
}

function launchOf(
  { command }: Hook,
  { cwd }: Session,
  { config, host }: HookServices,
): Launch {
  const { root } = config.project;
  const env = {
    ...host.commandEnv,
    CLAUDE_PROJECT_DIR: root,
    MINICODE_PROJECT_DIR: root,
  };
  const shell = chooseShell(
    { env, cwd },
    config.get((all) => all.shell),
  );
  // A command's launch would merge stderr, a hook's reason, into its JSON.
  return shell.dialect === 'posix'
    ? { cwd, env, argv: [shell.path, '-c', command] }
    : shellLaunch(shell, command, { cwd, env });
}
