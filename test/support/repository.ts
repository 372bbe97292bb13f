import { join } from 'node:path';
import { machine } from './minicode.ts';

/** Runs git in `cwd`, and returns what it printed. Throws if it fails. */
export function git(cwd, ...args) {
  const author = ['-c', 'user.name=A', '-c', 'user.email=a@example.com'];
  const done = Bun.spawnSync(['git', ...author, ...args], { cwd });
  if (!done.success) throw new Error(done.stderr.toString());
  return done.stdout.toString().trim();
}

/** Makes `cwd` a repository on the branch `main`, with all its files committed. */
export function commitAll(cwd) {
  git(cwd, 'init', '--quiet', '--initial-branch=main');
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--quiet', '--message=Start');
}

/** A `machine` whose project is a repository with two packages. */
export function monorepo({ files, ...options } = {}) {
  const box = machine({
    files: {
      'packages/a/index.txt': 'a\n',
      'packages/b/index.txt': 'b\n',
      ...files,
    },
    ...options,
  });
  commitAll(box.cwd);
  return {
    ...box,
    a: join(box.cwd, 'packages/a'),
    b: join(box.cwd, 'packages/b'),
    worktree: (name) => join(`${box.cwd}.worktrees`, name),
  };
}
