import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import { IgnoreLevel, isIgnored } from '../../platform/ignore-file.ts';
import { ancestors, isInside } from '../../platform/paths.ts';

/** The ignore files that bear on one folder. */
export interface Rules {
  /** Nearest first. */
  levels: IgnoreLevel[];
  /** Differs whenever the rules do. */
  signature: string;
}

/** The rules that a project inherits from the repository around it. */
export function outerRules(root: string): Rules {
  const none: Rules = { levels: [], signature: '' };
  const top = repositoryRoot(root);
  if (!top) return none;
  const rules = ancestors(root)
    .slice(1)
    .filter((folder) => isInside(top, folder))
    .reduceRight(
      (outer, folder) => withRules(outer, folder),
      withRules(none, top, '.git/info/exclude'),
    );
  // Whoever works in an ignored folder still wants it covered.
  return root !== top && isIgnored(rules.levels, root, true) ? none : rules;
}

export function withRules(
  outer: Rules,
  folder: string,
  name = '.gitignore',
): Rules {
  const text = readRules(join(folder, name));
  if (!text) return outer;
  return {
    levels: [new IgnoreLevel(folder, text), ...outer.levels],
    signature: String(Bun.hash(`${outer.signature}\0${text}`)),
  };
}

function readRules(file: string): string {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile()
      ? readFileSync(file, 'utf8')
      : '';
  } catch {
    return '';
  }
}
