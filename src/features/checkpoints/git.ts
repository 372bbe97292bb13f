import { repositoryRoot } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { findProgram } from '../../platform/program.ts';

const TIME_LIMIT_MS = 20_000;

/**
 * Read-only use of a repository's objects. Neither command looks at the index
 * or the working tree, so no filter, fsmonitor or hook has cause to run.
 */
export class GitObjects {
  private committed?: Set<string>;

  constructor(
    private readonly root: string,
    private readonly host: Host,
  ) {}

  /** Only HEAD counts: git may collect a blob that is merely staged. */
  holds(id: string): boolean {
    this.committed ??= new Set(
      this.run(['ls-tree', '-r', 'HEAD'])
        ?.toString('latin1')
        .match(/(?<=^\d+ blob )\w{40}(?=\t)/gm),
    );
    return this.committed.has(id);
  }

  read(id: string): Buffer | undefined {
    return this.run(['cat-file', 'blob', id]);
  }

  private run(args: string[]): Buffer | undefined {
    const { root: cwd, host } = this;
    const git =
      repositoryRoot(cwd) && findProgram('git', { env: host.commandEnv, cwd });
    if (!git) return undefined;
    const { success, stdout } = Bun.spawnSync(
      [git, '-c', 'core.fsmonitor=', ...args],
      {
        cwd,
        env: {
          ...host.commandEnv,
          // A partial clone would fetch, through a program of its own choice.
          GIT_ALLOW_PROTOCOL: '',
          GIT_NO_LAZY_FETCH: '1',
          GIT_NO_REPLACE_OBJECTS: '1',
        },
        timeout: TIME_LIMIT_MS,
        windowsHide: true,
      },
    );
    return success ? stdout : undefined;
  }
}
