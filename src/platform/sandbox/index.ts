/**
 * The sandbox runs commands so that they write only to the project, see no
 * credentials and reach no network.
 *
 * How a command gets in: permissions ask `kind` whether there is a sandbox, and
 * mark the verdict `sandboxed`. The Bash tool then calls `enter`, and starts the
 * command with the function that it returns. That sends the command to a helper:
 * a second minicode process, which was confined once and starts all commands.
 *
 * - session-sandbox.ts holds a session's two containers: the usual one, and one
 *   in which git may write to the repository.
 * - container.ts starts a helper under the first of backends.ts that works:
 *   bubblewrap, Landlock or Seatbelt. plan.ts lists what is writable or hidden.
 * - helper.ts is minicode's end of the pipe, helper-main.ts is the helper, and
 *   messages.ts is what they say to each other.
 * - jail.ts is how a helper confines itself on Linux, through landlock.ts,
 *   namespaces.ts, seccomp.ts and supervisor.ts. kernel.ts makes the system calls.
 * - guard.ts puts back the files that would run code outside the sandbox later,
 *   such as git's hooks and configuration, which git.ts reads.
 */
import type { Environment } from '../host.ts';
import type { Launch, OnOutput, RunningProcess } from '../process.ts';
import type { SessionSandbox } from './session-sandbox.ts';

export type SandboxKind = 'bubblewrap' | 'landlock' | 'seatbelt';

export interface SandboxOptions {
  commandEnv: Environment;
  home: string | undefined;
  installDir: string;
  dataDir: string;
  /** More files and folders to hide. */
  secretPaths: string[];
  setting?: 'auto' | 'bubblewrap' | 'landlock' | 'off';
}

/** A session, as far as the sandbox cares. Its commands share a loopback. */
export interface SandboxSession {
  cwd: string;
  /** Stays readable, though it is in the data folder. */
  outputDir: string;
}

export type StartProcess = (
  launch: Launch,
  onOutput: OnOutput,
) => RunningProcess;

export interface Sandbox {
  /**
   * What really starts here, if anything. Given the session's `outputDir`, the
   * trial is kept for its commands, which saves starting twice.
   */
  kind(project: string, outputDir?: string): Promise<SandboxKind | undefined>;
  /**
   * How to start a command inside, at once. Throws if there is no way. Only
   * one that `runsGit` can count on writing to the repository.
   */
  enter(session: SandboxSession, runsGit?: boolean): Promise<StartProcess>;
  /** The protected files that were put back since the last call. */
  undone(session: SandboxSession): string[];
  /** Ends all that the session runs. Returns what `undone` has yet to tell. */
  leave(session: SandboxSession): Promise<string[]>;
  close(): Promise<void>;
}

export function createSandbox(options: SandboxOptions): Sandbox {
  const kinds = new Map<string, Promise<SandboxKind | undefined>>();
  const opening = new Map<string, Promise<SessionSandbox>>();
  const open = new Map<string, SessionSandbox>();

  async function openSandbox(
    cwd: string,
    outputDir?: string,
  ): Promise<SessionSandbox> {
    const { SessionSandbox } = await import('./session-sandbox.ts');
    const sandbox = new SessionSandbox(options, cwd, outputDir);
    if (outputDir) open.set(outputDir, sandbox);
    return sandbox;
  }

  function sandboxOf({
    cwd,
    outputDir,
  }: SandboxSession): Promise<SessionSandbox> {
    const sandbox = opening.get(outputDir) ?? openSandbox(cwd, outputDir);
    opening.set(outputDir, sandbox);
    return sandbox;
  }

  async function tryOut(
    cwd: string,
    outputDir?: string,
  ): Promise<SandboxKind | undefined> {
    if (options.setting === 'off') return undefined;
    const opened = outputDir ? sandboxOf({ cwd, outputDir }) : openSandbox(cwd);
    const sandbox = await opened.catch(() => undefined);
    const kind = await sandbox?.kind().catch(() => undefined);
    if (!outputDir) await sandbox?.close();
    return kind;
  }

  async function leave(outputDir: string): Promise<string[]> {
    const sandbox = await opening.get(outputDir)?.catch(() => undefined);
    opening.delete(outputDir);
    open.delete(outputDir);
    await sandbox?.close();
    return sandbox?.undone() ?? [];
  }

  return {
    kind(project, outputDir) {
      const kind = kinds.get(project) ?? tryOut(project, outputDir);
      kinds.set(project, kind);
      return kind;
    },
    enter: async (session, runsGit = false) =>
      (await sandboxOf(session)).enter(runsGit),
    undone: ({ outputDir }) => open.get(outputDir)?.undone() ?? [],
    leave: ({ outputDir }) => leave(outputDir),
    async close() {
      await Promise.all([...opening.keys()].map(leave));
    },
  };
}
