import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../host.ts';
import { makeTempDir } from '../temp.ts';
import { Container, type SessionState } from './container.ts';
import { gitFolders } from './git.ts';
import type { SandboxKind, SandboxOptions, StartProcess } from './index.ts';
import { makePlan, prepareTemp } from './plan.ts';

/**
 * One session's sandbox. Most commands run in a container where the repository is
 * read-only, so a change to it needs no undoing. Its config alone cannot be
 * locked: git saves that by a rename, which lifts a mount.
 */
export class SessionSandbox {
  readonly #state: SessionState;
  readonly #env: Environment;
  readonly #repository: string[];
  readonly #usual: Container;
  readonly #forGit: Container;

  /** Plans once: a command must not widen a later start by editing `.git`. */
  constructor(options: SandboxOptions, project: string, outputDir?: string) {
    if (process.platform === 'win32')
      throw new Error('Windows has no sandbox.');
    const temp = makeTempDir('sandbox');
    const plan = makePlan(options, project, temp, outputDir);
    const state = {
      options,
      project,
      outputDir,
      plan,
      undone: new Set<string>(),
    };
    const git = [...new Set([join(project, '.git'), ...gitFolders(project)])];
    const settings = [join(project, '.minicode'), join(project, '.claude')];
    this.#state = state;
    this.#env = prepareTemp(options, temp);
    this.#repository = git;
    this.#usual = new Container(state, [...git, ...settings]);
    this.#forGit = new Container(
      state,
      git.map((folder) => join(folder, 'hooks')),
    );
    process.prependListener('exit', this.#onExit);
  }

  async kind(): Promise<SandboxKind> {
    return (await this.#usual.ready()).kind;
  }

  async enter(runsGit: boolean): Promise<StartProcess> {
    const { locked } = await this.#usual.ready();
    const needsGit =
      runsGit && this.#repository.some((folder) => locked.includes(folder));
    // Each container has a loopback of its own, so commands follow a running server.
    const follows = this.#forGit.busy && !this.#usual.busy;
    const container = needsGit || follows ? this.#forGit : this.#usual;
    if (container === this.#forGit) await container.ready();
    return (launch, onOutput) =>
      container.start(
        { ...launch, env: { ...launch.env, ...this.#env } },
        onOutput,
      );
  }

  undone(): string[] {
    this.#usual.check();
    this.#forGit.check();
    const paths = [...this.#state.undone];
    this.#state.undone.clear();
    return paths;
  }

  async close(): Promise<void> {
    await Promise.all([this.#usual.close(), this.#forGit.close()]);
    process.off('exit', this.#onExit);
    rmSync(this.#state.plan.temp, { recursive: true, force: true });
  }

  readonly #onExit = (): void => {
    this.#usual.killNow();
    this.#forGit.killNow();
  };
}
