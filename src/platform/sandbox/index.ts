import type { Environment } from '../host.ts';
import type { Launch, OnOutput, RunningProcess } from '../process.ts';
import type { Box } from './box.ts';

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
export interface Tenant {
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
  enter(tenant: Tenant, runsGit?: boolean): Promise<StartProcess>;
  /** The protected files that were put back since the last call. */
  undone(tenant: Tenant): string[];
  /** Ends all that the tenant runs. Returns what `undone` has yet to tell. */
  leave(tenant: Tenant): Promise<string[]>;
  close(): Promise<void>;
}

export function createSandbox(options: SandboxOptions): Sandbox {
  const kinds = new Map<string, Promise<SandboxKind | undefined>>();
  const opening = new Map<string, Promise<Box>>();
  const open = new Map<string, Box>();

  async function openBox(cwd: string, outputDir?: string): Promise<Box> {
    const { Box } = await import('./box.ts');
    const box = new Box(options, cwd, outputDir);
    if (outputDir) open.set(outputDir, box);
    return box;
  }

  function boxOf({ cwd, outputDir }: Tenant): Promise<Box> {
    const box = opening.get(outputDir) ?? openBox(cwd, outputDir);
    opening.set(outputDir, box);
    return box;
  }

  async function tryOut(
    cwd: string,
    outputDir?: string,
  ): Promise<SandboxKind | undefined> {
    if (options.setting === 'off') return undefined;
    const opened = outputDir ? boxOf({ cwd, outputDir }) : openBox(cwd);
    const box = await opened.catch(() => undefined);
    const kind = await box?.kind().catch(() => undefined);
    if (!outputDir) await box?.close();
    return kind;
  }

  async function leave(outputDir: string): Promise<string[]> {
    const box = await opening.get(outputDir)?.catch(() => undefined);
    opening.delete(outputDir);
    open.delete(outputDir);
    await box?.close();
    return box?.undone() ?? [];
  }

  return {
    kind(project, outputDir) {
      const kind = kinds.get(project) ?? tryOut(project, outputDir);
      kinds.set(project, kind);
      return kind;
    },
    enter: async (tenant, runsGit = false) =>
      (await boxOf(tenant)).enter(runsGit),
    undone: ({ outputDir }) => open.get(outputDir)?.undone() ?? [],
    leave: ({ outputDir }) => leave(outputDir),
    async close() {
      await Promise.all([...opening.keys()].map(leave));
    },
  };
}
