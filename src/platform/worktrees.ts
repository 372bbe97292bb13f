/**
 * Git worktrees, in which a session or a child works without touching the
 * user's checkout.
 *
 * They lie beside the repository, in `<repository>.worktrees/NAME`, where no
 * `git status`, test runner or checkpoint of the checkout finds them. Each has
 * the branch `worktree-NAME`. One is removed only when all its work is merged.
 */
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { messageOf, UsageError } from './errors.ts';
import { isFolder, listFolder } from './find-file.ts';
import { type Git, gitFor, hasOwnFilters } from './git.ts';
import type { Environment } from './host.ts';
import { realPath } from './paths.ts';
import {
  branchOf,
  type Checkout,
  checkoutOf,
  isLinked,
  mainRootOf,
} from './repository.ts';

const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u;
const BRANCH_PREFIX = 'worktree-';

/** The worktrees of the repository that holds one working folder. */
export class Worktrees {
  readonly origin: Checkout;
  /** Runs in the checkout that the work started from. */
  readonly git: Git;
  private readonly folder: string;

  constructor(
    private readonly cwd: string,
    private readonly env: Environment,
  ) {
    const origin = checkoutOf(cwd);
    const main = mainRootOf(cwd);
    if (!origin || !main) {
      throw new UsageError(
        `A worktree needs a project's git repository, and ${cwd} is in none.`,
      );
    }
    this.origin = origin;
    this.git = gitFor(origin, env);
    this.folder = realPath(`${main}.worktrees`);
  }

  names(): string[] {
    return listFolder(this.folder);
  }

  /** The worktree of that name, if it exists. */
  find(name: string): Worktree | undefined {
    const root = join(this.folder, name);
    const checkout = checkoutOf(root);
    const isOurs =
      checkout?.root === root &&
      isLinked(checkout) &&
      checkout.commonDir === this.origin.commonDir;
    if (!isOurs) return undefined;
    const cwd = join(root, relative(this.origin.root, this.cwd));
    // Compared with itself, a worktree would always seem merged.
    const origin =
      root === this.origin.root
        ? gitFor({ ...checkout, gitDir: checkout.commonDir }, this.env)
        : this.git;
    return new Worktree(checkout, cwd, gitFor(checkout, this.env), origin);
  }

  /** Opens it, or makes it: from its branch if that is left, and else from HEAD. */
  async open(name: string): Promise<Worktree> {
    if (!NAME.test(name) || /\.\.|\.(lock)?$/.test(name)) {
      throw new UsageError(
        `A worktree's name is up to 64 letters, digits, "_", "-" and ".".`,
      );
    }
    try {
      if (!this.find(name)) await this.add(name);
    } catch (error) {
      throw new UsageError(
        `The worktree ${name} could not be made: ${messageOf(error)}`,
      );
    }
    const worktree = this.find(name);
    if (!worktree) throw new UsageError(`${name} is not a worktree.`);
    // The working folder may hold nothing that is committed.
    mkdirSync(worktree.cwd, { recursive: true });
    return worktree;
  }

  private async add(name: string): Promise<void> {
    const { git } = this;
    const root = join(this.folder, name);
    const branch = BRANCH_PREFIX + name;
    if (listFolder(root).length > 0)
      throw new Error(`${root} exists, and is no worktree of this repository.`);
    if (!(await exists(git, 'HEAD')))
      throw new Error('the repository has no commit yet.');
    const hasBranch = await exists(git, `refs/heads/${branch}`);
    // Git still counts a worktree whose folder was deleted by hand.
    if (!existsSync(root))
      await git('worktree', 'remove', root).catch(() => {});
    const source = hasBranch ? [root, branch] : ['-b', branch, root, 'HEAD'];
    await git('worktree', 'add', '--quiet', ...source);
  }

  hasOwnFilters(): Promise<boolean> {
    return hasOwnFilters(this.origin, this.git);
  }
}

export class Worktree {
  constructor(
    readonly checkout: Checkout,
    /** The same folder of the project as the work was started in. */
    readonly cwd: string,
    readonly git: Git,
    private readonly originGit: Git,
  ) {}

  get branch(): string {
    return branchOf(this.checkout);
  }

  /** How many files are uncommitted, and how many commits the origin's HEAD lacks. */
  async unmerged(): Promise<{ files: number; commits: number }> {
    const [status, head] = await Promise.all([
      this.git('status', '--porcelain', '--untracked-files=all'),
      this.git('rev-parse', 'HEAD'),
    ]);
    const files = status.split('\n').filter(Boolean).length;
    const count = await this.originGit('rev-list', '--count', `HEAD..${head}`);
    const commits = Number(count) > 0 && !(await this.wasCopied(head));
    return { files, commits: commits ? Number(count) : 0 };
  }

  /** After a squash or a cherry-pick, the origin has the changes but not the commits. */
  private async wasCopied(head: string): Promise<boolean> {
    const differing = async (range: string): Promise<Set<string>> => {
      const names = await this.originGit(
        'diff',
        '--name-only',
        '--no-renames',
        '-z',
        range,
      );
      return new Set(names.split('\0').filter(Boolean));
    };
    const changed = await differing(`HEAD...${head}`);
    return changed.isDisjointFrom(await differing(`HEAD..${head}`));
  }

  /** Whether it holds files that git ignores, such as a build. No branch has those. */
  async hasIgnored(): Promise<boolean> {
    return /^!! /m.test(await this.git('status', '--porcelain', '--ignored'));
  }

  /** Resolves to false, and removes nothing, if any of its work is unmerged. */
  async removeIfMerged(): Promise<boolean> {
    const { files, commits } = await this.unmerged();
    if (files + commits > 0 || (await this.hasIgnored())) return false;
    const { branch } = this;
    const { root } = this.checkout;
    await this.originGit('worktree', 'remove', root);
    if (branch === BRANCH_PREFIX + basename(root))
      await this.originGit('branch', '--delete', '--force', branch);
    const folder = dirname(root);
    if (isFolder(folder) && listFolder(folder).length === 0) rmdirSync(folder);
    return true;
  }
}

function exists(git: Git, ref: string): Promise<boolean> {
  return git('rev-parse', '--verify', '--quiet', ref).then(
    () => true,
    () => false,
  );
}
