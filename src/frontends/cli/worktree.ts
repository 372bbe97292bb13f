import { messageOf } from '../../platform/errors.ts';
import { writeErr } from '../../platform/stdio.ts';
import { type Worktree, Worktrees } from '../../platform/worktrees.ts';
import { plural } from '../../protocol/words.ts';
import { loadConfig } from '../../services/config/index.ts';
import type { RunFlags } from './options.ts';

/**
 * Does `work` in the worktree of that name, and then says what is left there.
 * The worktree stays, since its sessions, undo and installed packages go with it.
 */
export async function inWorktree<T>(
  name: string,
  flags: RunFlags,
  work: (flags: RunFlags) => Promise<T>,
): Promise<T> {
  const restricted = await withRestrictions(flags);
  const worktree = await new Worktrees(process.cwd(), process.env).open(name);
  process.chdir(worktree.cwd);
  process.env.PWD = worktree.cwd;
  try {
    return await work(restricted);
  } finally {
    writeErr(`minicode: ${await describe(worktree).catch(messageOf)}`);
  }
}

/** The checkout's deny and ask rules go along, since their files may not be committed. */
async function withRestrictions(flags: RunFlags): Promise<RunFlags> {
  const { layers } = await loadConfig({}, { ephemeral: true });
  const rules = (list: 'deny' | 'ask'): string[] =>
    layers.flatMap(({ kind, settings }) =>
      kind === 'project' ? (settings.permissions?.[list] ?? []) : [],
    );
  const deny = [...(flags.deny ?? []), ...rules('deny')];
  return { ...flags, deny, ask: rules('ask') };
}

async function describe(worktree: Worktree): Promise<string> {
  const { files, commits } = await worktree.unmerged();
  const { branch, checkout } = worktree;
  const work = [
    commits > 0 && plural(commits, 'unmerged commit'),
    files > 0 && plural(files, 'uncommitted file'),
  ].filter(Boolean);
  return work.length > 0
    ? `The worktree ${checkout.root} has ${work.join(' and ')}, on the branch ${branch}.`
    : `The worktree ${checkout.root} has nothing unmerged. "git worktree remove" deletes it.`;
}
