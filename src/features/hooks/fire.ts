import { perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { head } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Environment } from '../../platform/host.ts';
import type { Launch } from '../../platform/process.ts';
import { findProgram } from '../../platform/program.ts';
import { chooseShell, shellLaunch } from '../../platform/shell.ts';
import type { JsonObject, ToolCall } from '../../protocol/message.ts';
import { namesOf } from '../../services/permission/rule.ts';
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
const ASYNC_GRACE_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface HookRunner {
  /**
   * Runs the hooks that match together, each distinct one once. `subject` is
   * what matchers are held against, for events that have one.
   */
  fire(
    session: Session,
    event: HookEvent,
    fields: JsonObject,
    subject?: string | ToolCall,
  ): Promise<HookOutput[]>;
  /** What async hooks have said since the last call. */
  takeLate(session: Session): HookOutput[];
  /** Gives the session's async hooks a moment to finish, and then ends them. */
  end(session: Session): Promise<void>;
}

export function createHookRunner(
  hooks: readonly Hook[],
  services: HookServices,
): HookRunner {
  const background = perSession(() => ({
    running: new Set<Promise<void>>(),
    said: [] as HookOutput[],
    ended: new AbortController(),
  }));

  function startAsync(hook: Hook, input: string, session: Session): void {
    const { running, said, ended } = background(session.root);
    const done = run(hook, input, session, services, ended.signal).then(
      ({ context }) => {
        running.delete(done);
        said.push({ context });
      },
    );
    running.add(done);
  }

  return {
    async fire(session, event, fields, subject) {
      const distinct = new Map<string, Hook>();
      for (const hook of hooks) {
        if (hook.event !== event || !(await applies(hook, subject, session)))
          continue;
        const key = JSON.stringify({ ...hook, matcher: 0, condition: 0 });
        distinct.set(key, hook);
      }
      if (distinct.size === 0) return [];
      const input = `${JSON.stringify({
        session_id: session.id,
        transcript_path: services.transcriptPath(session),
        cwd: session.cwd,
        hook_event_name: event,
        permission_mode: CLAUDE_MODES[session.permissions.mode],
        ...fields,
      })}\n`;
      const waited: Promise<HookOutput>[] = [];
      for (const hook of distinct.values()) {
        if (hook.isAsync) startAsync(hook, input, session);
        else
          waited.push(
            run(hook, input, session, services, session.turn?.signal),
          );
      }
      return Promise.all(waited);
    },
    takeLate: (session) => background(session).said.splice(0),
    async end(session) {
      const { running, ended } = background(session);
      const timer = setTimeout(() => ended.abort(), ASYNC_GRACE_MS);
      await Promise.all(running);
      clearTimeout(timer);
    },
  };
}

async function applies(
  { matcher, condition }: Hook,
  subject: string | ToolCall | undefined,
  { permissions }: Session,
): Promise<boolean> {
  if (subject === undefined) return true;
  if (typeof subject === 'string') return matcher?.test(subject) ?? true;
  if (matcher && !namesOf(subject.name).some((name) => matcher.test(name)))
    return false;
  if (!condition) return true;
  const { mayMatch } = await import('../../services/permission/match-call.ts');
  return mayMatch(condition, subject, permissions.places);
}

async function run(
  hook: Hook,
  input: string,
  session: Session,
  services: HookServices,
  stopped: AbortSignal | undefined,
): Promise<HookOutput> {
  const timeout = AbortSignal.timeout(
    Math.min(Math.ceil(hook.seconds * 1000), LONGEST_TIMER_MS),
  );
  try {
    const signal = AbortSignal.any([timeout, stopped ?? timeout]);
    const said = interpret(
      await execute(launchOf(hook, session, services), input, signal),
    );
    if (said.message) session.notify('warning', said.message);
    if (said.halt && !hook.isAsync) {
      session.notify('warning', said.halt);
      session.interrupt();
    }
    return session.setup.redact(said);
  } catch (error) {
    const why = timeout.aborted
      ? `it took over ${hook.seconds} s`
      : head(messageOf(error), 500);
    if (stopped?.aborted) return {};
    const failure = `The ${hook.event} hook ${head(hook.command, 80)} failed: ${why}`;
    session.notify('warning', failure);
    return hook.blocksOnFailure ? { block: session.setup.redact(failure) } : {};
  }
}

function launchOf(
  { command, args, shell: wanted, root }: Hook,
  { cwd }: Session,
  { config, host }: HookServices,
): Launch {
  const env: Environment = {
    ...host.commandEnv,
    CLAUDE_PROJECT_DIR: root,
    MINICODE_PROJECT_DIR: root,
  };
  if (args) {
    const [name = '', ...rest] = [command, ...args].map((word) =>
      word.replace(/\$\{(CLAUDE|MINICODE)_PROJECT_DIR\}/g, () => root),
    );
    const program = Bun.which(name, { PATH: env.PATH ?? '', cwd });
    if (!program) throw new Error(`there is no program called "${name}"`);
    return { cwd, env, argv: [program, ...rest] };
  }
  const search = { env, cwd };
  const named =
    wanted === 'powershell' && findProgram('pwsh', search) ? 'pwsh' : wanted;
  const shell = chooseShell(search, named ?? config.get((all) => all.shell));
  // A command's launch would merge stderr, a hook's reason, into its JSON.
  return shell.dialect === 'posix'
    ? { cwd, env, argv: [shell.path, '-c', command] }
    : shellLaunch(shell, command, { cwd, env });
}
