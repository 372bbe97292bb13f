import { head, oneLine } from '../platform/clip.ts';
import { messageOf } from '../platform/errors.ts';
import { type Worktree, Worktrees } from '../platform/worktrees.ts';
import type { Session } from './session.ts';

const AGENTS_NAME = /^agent-[\da-f]{6}$/;
const MAX_SUBJECT_CHARS = 72;
/** It locks a child's worktree while the child works, so that no other process tidies it away. */
const LOCK_REASON = 'A minicode agent works here.';
const ROLE =
  "You work in a git worktree of your own, made from the last commit. The user's uncommitted changes and ignored files, such as installed packages, are not in it. Stay in it. Your changes are committed to its branch for you.";

/** A git worktree for one child, whose changes come back as a branch. */
export class Isolation {
  /** For the child's system prompt. */
  readonly role = ROLE;

  private constructor(
    private readonly parent: Session,
    private readonly worktrees: Worktrees,
    private readonly worktree: Worktree,
    private readonly base: string,
  ) {}

  /** Throws a message for the model if there can be none. */
  static async create(parent: Session): Promise<Isolation> {
    const worktrees = new Worktrees(parent.cwd, parent.setup.host.commandEnv);
    // Nobody is asked, so git must not run a program that the repository names.
    if (await worktrees.hasOwnFilters()) {
      throw new Error(
        "This repository's git settings name a filter program, so a sub-agent gets no worktree. Call again without isolation.",
      );
    }
    return inTurn(parent, worktrees, async () => {
      await removeMerged(worktrees);
      const name = `agent-${Bun.randomUUIDv7().slice(-6)}`;
      const worktree = await worktrees.open(name);
      const { root } = worktree.checkout;
      await worktrees.git('worktree', 'lock', '--reason', LOCK_REASON, root);
      const base = await worktree.git('rev-parse', 'HEAD');
      return new Isolation(parent, worktrees, worktree, base);
    });
  }

  /** The child's working folder. */
  get cwd(): string {
    return this.worktree.cwd;
  }

  /**
   * Commits what the child has changed so far, and says how to get it: with the
   * diff, if that fits in `room` characters. Never rejects.
   */
  async collect(subject: string, room = 0): Promise<string> {
    const { git, branch, checkout } = this.worktree;
    try {
      await this.commit(oneLine(head(subject, MAX_SUBJECT_CHARS)));
      const diff = (...options: string[]): Promise<string> =>
        git(
          'diff',
          '--no-ext-diff',
          '--no-textconv',
          '--no-color',
          ...options,
          this.base,
          'HEAD',
        );
      const stat = await diff('--stat=100', '--stat-count=30');
      if (!stat) {
        return (await this.worktree.hasIgnored())
          ? `It changed only files that git ignores. They are in ${checkout.root}.`
          : 'It changed nothing in its worktree.';
      }
      const patch = room > 0 ? await diff() : '';
      const shown = patch && patch.length <= room ? patch : stat;
      return `Its changes are not in the working folder. They are on the branch ${branch}, in ${checkout.root}. To bring them in, make the same edits, or if those files have no uncommitted changes run: git cherry-pick --no-commit ..${branch}\n${shown}`;
    } catch (error) {
      return `Its changes are in ${checkout.root}, and could not be committed: ${messageOf(error)}`;
    }
  }

  /** Call it once the child has closed. Work that is not merged stays, and the user is told. */
  async close(): Promise<void> {
    const { parent, worktrees, worktree } = this;
    const { branch, checkout } = worktree;
    const isRemoved = await inTurn(parent, worktrees, async () => {
      await worktrees.git('worktree', 'unlock', checkout.root);
      return worktree.removeIfMerged();
    }).catch(() => false);
    if (!isRemoved) {
      parent.notify(
        'info',
        `An agent's work is on the branch ${branch}, in ${checkout.root}.`,
      );
    }
  }

  private async commit(subject: string): Promise<void> {
    const { git } = this.worktree;
    await git('add', '--all');
    if (!(await git('diff', '--cached', '--name-only'))) return;
    const hasAuthor = await git('var', 'GIT_AUTHOR_IDENT').catch(() => '');
    const author = [
      '-c',
      'user.name=minicode',
      '-c',
      'user.email=minicode@localhost',
    ];
    await git(
      ...(hasAuthor ? [] : author),
      'commit',
      '--quiet',
      '--message',
      subject || 'Work of an agent',
    );
  }
}

/** Git fails if one worktree is listed while another is half made. */
function inTurn<T>(
  { setup }: Session,
  { origin }: Worktrees,
  work: () => Promise<T>,
): Promise<T> {
  return setup.locks.hold([origin.commonDir], work);
}

/** Earlier agents' worktrees go once their branches are merged. Git refuses a locked one. */
async function removeMerged(worktrees: Worktrees): Promise<void> {
  // What only a detached HEAD holds is not merged anywhere.
  if (!(await worktrees.git('branch', '--show-current'))) return;
  for (const name of worktrees.names()) {
    const worktree = AGENTS_NAME.test(name) ? worktrees.find(name) : undefined;
    if (worktree?.checkout.root !== worktrees.origin.root)
      await worktree?.removeIfMerged().catch(() => {});
  }
}
