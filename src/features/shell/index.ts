import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Host } from '../../platform/host.ts';
import { chooseShell } from '../../platform/shell.ts';
import { bashOutputTool, killShellTool } from './background.ts';
import { bashTool } from './bash.ts';
import { Jobs } from './jobs.ts';
import { shellCommand } from './own-command.ts';
import { announceUndone } from './sandbox-notes.ts';
import type { Screen } from './screen.ts';

export function createShellExtension(
  host: Host,
  options: { shell?: string },
): Extension {
  const jobs = new Jobs();
  const env = host.commandEnv;
  const shellOf = perSession(({ cwd }) =>
    chooseShell({ env, cwd }, options.shell),
  );
  const screens = new WeakMap<Session, Screen>();
  async function screenOf(session: Session): Promise<Screen> {
    const screen =
      screens.get(session) ??
      new (await import('./screen.ts')).Screen(session.cwd, host);
    screens.set(session, screen);
    return screen;
  }
  return {
    name: 'shell',
    tools: [
      bashTool(jobs, shellOf, screenOf, host),
      bashOutputTool(jobs, host.sandbox),
      killShellTool(jobs),
    ],
    commands: [shellCommand],
    promptSection(session) {
      // A small model is not told of the tool, and assumes a POSIX shell.
      if (session.model.small && process.platform !== 'win32') return undefined;
      try {
        return `The Bash tool runs ${shellOf(session).name}; use its syntax.`;
      } catch (error) {
        // The other tools are still of use on a machine with no shell.
        return `The Bash tool cannot run. ${(error as Error).message}`;
      }
    },
    onTurnEnd(session) {
      screens.delete(session);
    },
    async onSessionEnd(session) {
      await jobs.end(session);
      // Children share their root's sandbox.
      if (!session.parent)
        announceUndone(await host.sandbox.leave(session), session);
    },
    dispose: () => jobs.end(),
  };
}
