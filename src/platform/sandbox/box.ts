import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../host.ts';
import { makeTempDir } from '../temp.ts';
import { Cell, type Site } from './cell.ts';
import { gitFolders } from './git.ts';
import type { SandboxKind, SandboxOptions, StartProcess } from './index.ts';
import { makePlan, prepareTemp } from './plan.ts';

/**
 * One session's sandbox. Most commands run in a cell where the repository is
 * read-only, so a change to it needs no undoing. Its config alone cannot be
 * locked: git saves that by a rename, which lifts a mount.
 */
export class Box {
  readonly #site: Site;
  readonly #env: Environment;
  readonly #repository: string[];
  readonly #usual: Cell;
  readonly #forGit: Cell;

  /** Plans once: a command must not widen a later start by editing `.git`. */
  constructor(options: SandboxOptions, project: string, outputDir?: string) {
    if (process.platform === 'win32')
      throw new Error('Windows has no sandbox.');
    const temp = makeTempDir('sandbox');
    const plan = makePlan(options, project, temp, outputDir);
    const site = {
      options,
      project,
      outputDir,
      plan,
      undone: new Set<string>(),
    };
    const git = [...new Set([join(project, '.git'), ...gitFolders(project)])];
    const settings = [join(project, '.minicode'), join(project, '.claude')];
    this.#site = site;
    this.#env = prepareTemp(options, temp);
    this.#repository = git;
    this.#usual = new Cell(site, [...git, ...settings]);
    this.#forGit = new Cell(
      site,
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
    // Each cell has a loopback of its own, so commands follow a running server.
    const follows = this.#forGit.busy && !this.#usual.busy;
    const cell = needsGit || follows ? this.#forGit : this.#usual;
    if (cell === this.#forGit) await cell.ready();
    return (launch, onOutput) =>
      cell.start({ ...launch, env: { ...launch.env, ...this.#env } }, onOutput);
  }

  undone(): string[] {
    this.#usual.check();
    this.#forGit.check();
    const paths = [...this.#site.undone];
    this.#site.undone.clear();
    return paths;
  }

  async close(): Promise<void> {
    await Promise.all([this.#usual.close(), this.#forGit.close()]);
    process.off('exit', this.#onExit);
    rmSync(this.#site.plan.temp, { recursive: true, force: true });
  }

  readonly #onExit = (): void => {
    this.#usual.killNow();
    this.#forGit.killNow();
  };
}
