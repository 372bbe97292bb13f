import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from './host.ts';
import { findProgram } from './program.ts';
import type { Checkout } from './repository.ts';

/** minicode runs git outside the sandbox, so no hook, monitor or signer may start. */
const NO_PROGRAMS = [
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'commit.gpgSign=false',
  'log.showSignature=false',
  'maintenance.auto=false',
  'gc.auto=0',
  'core.quotePath=false',
].flatMap((setting) => ['-c', setting]);
const LFS_FILTER =
  /^git-lfs (clean -- %f|smudge( --skip)? -- %f|filter-process( --skip)?)$/;

/** Resolves to what git printed. Rejects with its complaint. */
export type Git = (...args: string[]) => Promise<string>;

/** Git for one checkout, whatever the environment or the checkout's `.git` file say by now. */
export function gitFor(
  { root, gitDir }: Checkout,
  env: Environment,
  timeout?: number,
): Git {
  const inherited = Object.entries(env).filter(
    ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name),
  );
  return async (...args) => {
    const program = findProgram('git', { env, cwd: root });
    if (!program) throw new Error('git is not installed');
    const place = [`--git-dir=${gitDir}`, `--work-tree=${root}`];
    const child = Bun.spawn([program, ...place, ...NO_PROGRAMS, ...args], {
      cwd: root,
      env: {
        ...Object.fromEntries(inherited),
        GIT_OPTIONAL_LOCKS: '0',
        // A partial clone would fetch, through a program of its own choice.
        GIT_ALLOW_PROTOCOL: '',
        GIT_NO_LAZY_FETCH: '1',
      },
      stderr: 'pipe',
      timeout,
      windowsHide: true,
    });
    const [output, complaint, code] = await Promise.all([
      new Response(child.stdout).text(),
      new Response(child.stderr).text(),
      child.exited,
    ]);
    if (code === 0) return output.trimEnd();
    throw new Error(complaint.trim() || `git ended with code ${code}`);
  };
}

/**
 * Whether the repository's own settings name a filter program, which git would
 * run to read or write its files. A downloaded folder can bring such settings.
 */
export async function hasOwnFilters(
  { gitDir, commonDir }: Checkout,
  git: Git,
): Promise<boolean> {
  const files = [join(commonDir, 'config'), join(gitDir, 'config.worktree')];
  if (!files.some((file) => /filter|include/i.test(textOf(file)))) return false;
  const settings = await git('config', '--list', '--show-scope', '--null');
  const entries = settings.matchAll(/([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g);
  return entries.some(
    ([, scope = '', key = '', value = '']) =>
      /^(local|worktree)$/.test(scope) &&
      /^filter\..*\.(clean|smudge|process)$/.test(key) &&
      !LFS_FILTER.test(value),
  );
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return '';
  }
}
