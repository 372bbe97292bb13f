import { resolve } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import type { Environment, Host } from '../../platform/host.ts';
import { findProgram } from '../../platform/program.ts';

const TIME_LIMIT_MS = 60_000;

/**
 * Read-only use of a repository's objects. No command looks at the index or
 * the working tree, so no filter, fsmonitor or hook has cause to run.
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
      this.ask(['ls-tree', '-r', 'HEAD'])
        ?.toString('latin1')
        .match(/(?<=^\d+ blob )\w{40}(?=\t)/gm),
    );
    return this.committed.has(id);
  }

  /** Runs git on `ids` in a bare repository that sees the project's objects too. */
  runIn(bare: string, args: string[], ids: string[]): Buffer | undefined {
    const objects = this.ask(['rev-parse', '--git-path', 'objects']);
    const env = {
      GIT_DIR: bare,
      // In quotes, since a path may hold the list's separator.
      GIT_ALTERNATE_OBJECT_DIRECTORIES:
        objects && JSON.stringify(resolve(this.root, String(objects).trim())),
    };
    return this.run(args, env, `${ids.join('\n')}\n`);
  }

  private ask(args: string[]): Buffer | undefined {
    return repositoryRoot(this.root) ? this.run(args) : undefined;
  }

  private run(
    args: string[],
    env: Environment = {},
    input = '',
  ): Buffer | undefined {
    const { root: cwd, host } = this;
    const git = findProgram('git', { env: host.commandEnv, cwd });
    if (!git) return undefined;
    const { success, stdout } = Bun.spawnSync(
      [git, '-c', 'core.fsmonitor=', ...args],
      {
        cwd,
        env: {
          ...host.commandEnv,
          ...env,
          // A partial clone would fetch, through a program of its own choice.
          GIT_ALLOW_PROTOCOL: '',
          GIT_NO_LAZY_FETCH: '1',
          GIT_NO_REPLACE_OBJECTS: '1',
        },
        stdin: input ? Buffer.from(input) : 'ignore',
        timeout: TIME_LIMIT_MS,
        windowsHide: true,
      },
    );
    return success ? stdout : undefined;
  }
}
