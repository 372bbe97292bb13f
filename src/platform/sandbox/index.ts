/**
 * The sandbox runs commands so that they write only to the project, see nothing
 * personal in the home folder, and reach only the hosts and ports that are allowed.
 *
 * `services/permission/judge-command.ts` learns from `kind()` whether there is a
 * sandbox, and marks the verdict `sandboxed`. `features/shell/bash.ts` then calls
 * `enter()`, and starts the command with the function that it returns. That sends
 * the command to a helper: a second minicode process, which was confined once and
 * starts all commands. A helper with its commands is called a container.
 *
 * - Sessions: session-sandbox.ts keeps a session's containers, and read-only.ts
 *   makes one for language servers. Each has a base-folder.ts.
 *   openings.ts has what the user may allow.
 * - Files: planner.ts decides what is writable, readable or hidden, from the lists
 *   in home.ts, and plan.ts orders that into rules. tool-settings.ts gives commands
 *   their caches, and the user's settings without credentials.
 * - Helpers: helper.ts is minicode's end of the pipe, helper-main.ts is the helper,
 *   and messages.ts is what they say. backends.ts starts one under bubblewrap,
 *   Landlock or Seatbelt (seatbelt.ts).
 * - Linux: jail.ts is how a helper confines itself, through landlock.ts,
 *   namespaces.ts and seccomp.ts. Without namespaces, supervisor.ts and
 *   socket-supervisor.ts judge each syscall.ts. kernel.ts makes the system calls.
 * - Network: network.ts decides about hosts and ports, with proxy.ts, and
 *   helper-network.ts is its end in a container. Both use sockets.ts and listeners.ts.
 * - Git: git-relay.ts lets only git write to the repository. watcher.ts runs
 *   guard.ts, which puts back files that would run code outside the sandbox later.
 *   It goes by snapshot.ts, git.ts for git's config, and history.ts for checkouts.
 */
import type { Opening } from '../../protocol/access.ts';
import type { Environment } from '../host.ts';
import type { Launch, OnOutput, PipedProcess, StartPiped } from '../process.ts';
import type { GuardFindings } from './guard.ts';
import type { SessionSandbox } from './session-sandbox.ts';

export type SandboxKind = 'bubblewrap' | 'landlock' | 'seatbelt';

export interface SandboxOptions {
  commandEnv: Environment;
  home: string | undefined;
  installDir: string;
  dataDir: string;
  /** More files and folders to hide. */
  secretPaths: string[];
  /** Authorities that commands should trust, as minicode does. */
  caFile?: string;
  setting?: 'auto' | 'bubblewrap' | 'landlock' | 'off';
}

/** A session, as far as the sandbox cares. Its children share it. */
export interface SandboxScope {
  cwd: string;
  /** Tells sessions apart. It stays readable, though it is in the data folder. */
  outputDir: string;
  /** Read before each command and connection, so it may grow. Its paths are real. */
  openings?: readonly Opening[];
  /** More folders to read, such as those of loaded skills. It may grow too. */
  readable?: readonly string[];
  /** Scripts in the project that the user's hooks run. */
  scripts?: readonly string[];
  /** The ports of minicode's own servers and services, which no command may take. */
  reservedPorts?(): Promise<number[]>;
  /** Whether a deny rule or the policy keeps commands from there, whatever is opened. */
  forbids?(host: string, port: number): boolean;
}

export interface EntryOptions {
  command?: string;
  /** Settles once nobody waits for it. The user may then well change files while it runs. */
  detached?: Promise<void>;
}

export type StartProcess = (launch: Launch, onOutput: OnOutput) => PipedProcess;

/** Resolves to true once the opening is in the scope. `via` is the name that led to it. */
export type Approver = (opening: Opening, via?: string) => Promise<boolean>;

/** A connection that failed for want of an opening. */
export interface Blocked {
  opening: Opening;
  via?: string;
  /** `opened`: it was allowed, but too late. `reserved`: minicode uses the port. `forbidden`: by a rule or the policy. */
  state: 'unasked' | 'refused' | 'opened' | 'reserved' | 'forbidden';
}

export type SandboxReport = GuardFindings & NetworkReport;

export interface NetworkReport {
  blocked: Blocked[];
  /** A program tried to connect out without the proxy. */
  triedToLeave: boolean;
  /** The ports of servers that cannot be reached from outside the sandbox. */
  unforwarded: number[];
}

/** `private` is a temp folder of the sandbox's own. `secret` is hidden, and never offered. */
export interface PathStatus {
  status:
    | 'writable'
    | 'read-only'
    | 'guarded'
    | 'private'
    | 'hidden'
    | 'secret';
  /** The toolchain's or repository's folder by which it is readable. */
  within?: string;
}

export interface ReadOnlyContainer {
  /** The only folder that its processes can write. */
  temp: string;
  start: StartPiped & StartProcess;
  close(): Promise<void>;
}

export interface SandboxFacts {
  kind: SandboxKind;
  /** It has mounts and a network of its own. */
  isolated: boolean;
  /** Negative where there is no Landlock. */
  landlockAbi: number;
}

export interface Sandbox {
  /** False if it is turned off, or this system has none. It tries nothing. */
  readonly isPossible: boolean;
  /**
   * What really starts here, if anything. Given a session's scope, the trial is
   * kept for its commands, which saves starting twice.
   */
  kind(where: string | SandboxScope): Promise<SandboxKind | undefined>;
  /** Starts one in `project` to see what holds. Rejects with each backend's complaint. */
  examine(project: string): Promise<SandboxFacts>;
  /** How to start a command inside, at once. Throws if there is no way. */
  enter(scope: SandboxScope, options?: EntryOptions): Promise<StartProcess>;
  /** The session's sandbox, if it has been used. */
  of(scope: SandboxScope): SessionSandbox | undefined;
  /** A container for long-running tools, with a read-only project and no network. */
  openReadOnly(
    project: string,
    readable: readonly string[],
  ): Promise<ReadOnlyContainer>;
  /** Ends all that the session runs. Returns what has yet to be reported. */
  leave(scope: SandboxScope): Promise<SandboxReport | undefined>;
  close(): Promise<void>;
}

export function createSandbox(options: SandboxOptions): Sandbox {
  const isPossible = options.setting !== 'off' && process.platform !== 'win32';
  const kinds = new Map<string, Promise<SandboxKind | undefined>>();
  const opening = new Map<string, Promise<SessionSandbox>>();
  const open = new Map<string, SessionSandbox>();

  function requirePossible(): void {
    if (!isPossible)
      throw new Error('The command did not run: there is no sandbox.');
  }

  async function openSandbox(scope: SandboxScope): Promise<SessionSandbox> {
    requirePossible();
    const { SessionSandbox } = await import('./session-sandbox.ts');
    const sandbox = new SessionSandbox(options, scope);
    if (scope.outputDir) open.set(scope.outputDir, sandbox);
    return sandbox;
  }

  function sandboxOf(scope: SandboxScope): Promise<SessionSandbox> {
    const sandbox = opening.get(scope.outputDir) ?? openSandbox(scope);
    opening.set(scope.outputDir, sandbox);
    return sandbox;
  }

  async function tryOut(
    where: string | SandboxScope,
  ): Promise<SandboxKind | undefined> {
    const isTrial = typeof where === 'string';
    const opened = isTrial
      ? openSandbox({ cwd: where, outputDir: '' })
      : sandboxOf(where);
    const sandbox = await opened.catch(() => undefined);
    const backend = await sandbox?.backend().catch(() => undefined);
    if (isTrial) await sandbox?.close();
    return backend?.kind;
  }

  async function leave(outputDir: string): Promise<SandboxReport | undefined> {
    const sandbox = await opening.get(outputDir)?.catch(() => undefined);
    opening.delete(outputDir);
    open.delete(outputDir);
    await sandbox?.close();
    return sandbox?.report();
  }

  return {
    isPossible,
    kind(where) {
      const project = typeof where === 'string' ? where : where.cwd;
      const kind = kinds.get(project) ?? tryOut(where);
      kinds.set(project, kind);
      return kind;
    },
    async examine(project) {
      const sandbox = await openSandbox({ cwd: project, outputDir: '' });
      try {
        const { kind, mechanism } = await sandbox.backend();
        const { Kernel } = await import('./kernel.ts');
        const landlockAbi =
          process.platform === 'linux' ? new Kernel().landlockAbi : -1;
        return { kind, isolated: mechanism === 'mounts', landlockAbi };
      } finally {
        await sandbox.close();
      }
    },
    enter: async (scope, entry = {}) => (await sandboxOf(scope)).enter(entry),
    of: ({ outputDir }) => open.get(outputDir),
    async openReadOnly(project, readable) {
      requirePossible();
      return (await import('./read-only.ts')).openReadOnly(
        options,
        project,
        readable,
      );
    },
    leave: ({ outputDir }) => leave(outputDir),
    async close() {
      await Promise.all([...opening.keys()].map(leave));
    },
  };
}
