import { join, relative } from 'node:path';
import { isInside, withSlashes } from '../platform/paths.ts';
import { checkoutOf, mainRootOf } from '../platform/repository.ts';
import type { Approvals } from '../services/permission/permissions.ts';
import { isStored, makeFolder } from '../services/storage/blobs.ts';
import { projectPath } from '../services/storage/layout.ts';
import { readRecord, updateRecord } from '../services/storage/records.ts';
import { projectFolder, rememberProject } from '../services/store/projects.ts';

/** A rule for one path, as an approval writes it: from the working folder, or absolute. */
const PATH_RULE = /^(Read|Edit)\((\.\/|\/\/)(.*)\)$/s;

/**
 * What the user has approved for good. It is stored with the repository's main
 * folder, and holds in all its subfolders and worktrees. A path in a checkout is
 * stored from the top of it, and so names the same file in each.
 */
export class ApprovalStore {
  private readonly main: string;
  private readonly root: string;

  /** `stateDir` is written. It differs from `dataDir` in a run that keeps nothing. */
  constructor(
    private readonly cwd: string,
    private readonly projectDir: string,
    private readonly folders: { dataDir: string; stateDir: string },
  ) {
    const main = mainRootOf(cwd);
    this.main = main ?? cwd;
    this.root = (main && checkoutOf(cwd)?.root) || cwd;
  }

  read(): Approvals {
    const { dataDir, stateDir } = this.folders;
    let all: Approvals = {};
    for (const dir of new Set([dataDir, stateDir])) {
      const shared = this.recordOf(dir, this.main);
      all = merged(all, rewritten(shared, this.root, this.cwd));
      // A subfolder or worktree may have approvals from before they were shared.
      if (this.main !== this.cwd)
        all = merged(all, this.recordOf(dir, this.cwd));
    }
    return all;
  }

  async add(more: Approvals): Promise<void> {
    const { stateDir } = this.folders;
    const folder = this.folderOf(stateDir, this.main);
    if (!isStored(folder)) makeFolder(folder);
    rememberProject(stateDir, this.main, folder);
    await updateRecord<Approvals>(projectPath(folder, 'approvals'), (record) =>
      merged(record ?? {}, rewritten(more, this.cwd, this.root)),
    );
  }

  private recordOf(dir: string, cwd: string): Approvals {
    const file = projectPath(this.folderOf(dir, cwd), 'approvals');
    return readRecord<Approvals>(file) ?? {};
  }

  private folderOf(dir: string, cwd: string): string {
    const isOwn = dir === this.folders.stateDir && cwd === this.cwd;
    return isOwn ? this.projectDir : projectFolder(dir, cwd);
  }
}

/** Spells rules about paths, which were written in the folder `from`, for `to`. */
function rewritten(approvals: Approvals, from: string, to: string): Approvals {
  if (from === to) return approvals;
  const [start, base] = [from, to].map(literalPath) as [string, string];
  const allow = approvals.allow?.map((rule) => {
    const [, tool, prefix, rest = ''] = PATH_RULE.exec(rule) ?? [];
    if (!tool) return rule;
    const top = process.platform === 'win32' ? '' : '/';
    const path = prefix === './' ? join(start, rest) : top + rest;
    return isInside(base, path)
      ? `${tool}(./${withSlashes(relative(base, path))})`
      : `${tool}(//${withSlashes(path).replace(/^\//, '')})`;
  });
  return { ...approvals, allow };
}

/** In a rule, a folder's name must not be taken for a pattern. */
function literalPath(folder: string): string {
  return folder.replace(/[*?[{]/g, '[$&]');
}

function merged(earlier: Approvals, more: Approvals): Approvals {
  return {
    allow: joined(earlier.allow, more.allow),
    sandboxed: joined(earlier.sandboxed, more.sandboxed),
    openings: joined(earlier.openings, more.openings),
  };
}

function joined<T>(earlier: readonly T[] = [], more: readonly T[] = []): T[] {
  return [
    ...earlier,
    ...more.filter(
      (one) => !earlier.some((other) => Bun.deepEquals(one, other)),
    ),
  ];
}
