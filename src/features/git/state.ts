import type { Session } from '../../agent/session.ts';
import { head, oneLine } from '../../platform/clip.ts';
import { gitFor, hasOwnFilters } from '../../platform/git.ts';
import {
  branchOf,
  type Checkout,
  checkoutOf,
} from '../../platform/repository.ts';

/** A prompt must not wait long for a huge repository on a slow disk. */
const TIME_LIMIT_MS = 1500;
const MAX_FILES = 30;
const MAX_LINE_CHARS = 200;

/** The branch and the uncommitted files, as a note for the model. */
export async function describeState(
  session: Session,
): Promise<string | undefined> {
  const checkout = checkoutOf(session.cwd);
  const branch = checkout && oneLine(branchOf(checkout));
  if (!checkout || !branch) return undefined;
  const start = `Git: on ${branch}`;
  const lines = await uncommitted(checkout, session).catch(() => undefined);
  if (!lines) return `[${start}. There may be uncommitted changes.]`;
  if (lines.length === 0) return `[${start}, with nothing uncommitted.]`;
  const from = checkout.root === session.cwd ? '' : `, from ${checkout.root}`;
  const shown = lines
    .slice(0, MAX_FILES)
    .map((line) => head(line, MAX_LINE_CHARS));
  const more = lines.length - shown.length;
  if (more > 0) shown.push(`and ${more} more`);
  return `[${start}. Uncommitted before this prompt${from}:\n${shown.join('\n')}]`;
}

async function uncommitted(
  checkout: Checkout,
  { setup }: Session,
): Promise<string[] | undefined> {
  const git = gitFor(checkout, setup.host.commandEnv, TIME_LIMIT_MS);
  if (await hasOwnFilters(checkout, git)) return undefined;
  // To look inside a submodule, git would go by that one's own settings.
  const status = await git(
    'status',
    '--porcelain',
    '--ignore-submodules=dirty',
  );
  return status.split('\n').filter(Boolean);
}
