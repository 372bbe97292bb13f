import { existsSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Hazard } from './analysis.ts';
import type { Findings } from './findings.ts';
import { findOption, operands, splitGit } from './options.ts';
import { isDisk, physicalPath } from './paths.ts';

/** A command, the options or words that make it destructive (none: it always is), and why. */
const DESTRUCTIVE: [
  command: string,
  trigger: string | RegExp | undefined,
  reason: string,
][] = [
  ['rm', '-r -R --recursive', 'removes files recursively'],
  ['rm', '-f --force', 'removes files by force'],
  ['find', '-delete', 'removes every file that it finds'],
  ['shred', undefined, 'overwrites files for good'],
  ['rsync', /^--del/, 'removes files at the destination'],
  ['git reset', '--hard', 'discards uncommitted changes'],
  ['git clean', undefined, 'removes untracked files'],
  [
    'git push',
    '-f --force --force-with-lease --mirror',
    'overwrites remote history',
  ],
  ['git push', '-d --delete --prune', 'deletes remote branches'],
  ['git push', /^[+:]./, 'overwrites or deletes a remote branch'],
  ['git checkout', '-f --force', 'discards uncommitted changes'],
  ['git checkout', /^(--$|\.|:\/|.*\*)/, 'discards uncommitted changes'],
  [
    'git switch',
    '-f --force --discard-changes',
    'discards uncommitted changes',
  ],
  ['git restore', undefined, 'discards uncommitted changes'],
  ['git rm', '-f --force', 'removes changed files'],
  ['git stash', /^(drop|clear)$/, 'discards stashed changes'],
  ['git branch', '-D -M -f --force', 'can drop unmerged commits'],
  ['git worktree', '-f --force', "can discard a worktree's changes"],
];

export function destructiveHazards(
  program: string,
  args: string[],
  found: Findings,
): Hazard[] {
  const { subcommand, rest } =
    program === 'git' ? splitGit(args) : { subcommand: '', rest: args };
  if (
    subcommand === 'clean' &&
    /^(-[dxX]*n[dxX]*|--dry-run)$/.test(rest[0] ?? '') &&
    !rest.includes('--no-dry-run')
  )
    return [];
  if (
    subcommand === 'restore' &&
    rest[0] === '--staged' &&
    !findOption(rest, '-W --worktree')
  )
    return [];
  const restored = subcommand === 'checkout' && checkedOutFile(rest, found);
  if (restored)
    return [
      {
        kind: 'destructive',
        reason: 'discards uncommitted changes',
        words: [restored],
      },
    ];
  const name = `${program} ${subcommand}`.trim();
  return DESTRUCTIVE.flatMap(([command, trigger, reason]): Hazard[] => {
    if (command !== name) return [];
    if (trigger === undefined)
      return [{ kind: 'destructive', reason, words: [subcommand || program] }];
    const word =
      typeof trigger === 'string'
        ? findOption(rest, trigger)
        : rest.find((arg) => trigger.test(arg));
    // Removal is all that `rm` does, so a rule for it names any removal.
    const words = [program === 'rm' ? program : (word ?? '')];
    return word ? [{ kind: 'destructive', reason, words }] : [];
  });
}

/** Without `--`, only the disk tells a file from a branch. */
function checkedOutFile(args: string[], found: Findings): string | undefined {
  if (findOption(args, '-b -B -f --force') || args.includes('--'))
    return undefined;
  return operands(args).find((arg) =>
    found.locate(arg).some((path) => existsSync(path)),
  );
}

/** What the command would wipe, if that is a disk, the root or the home folder. Globs in `args` are unexpanded. */
export function findCatastrophe(
  program: string,
  args: string[],
  found: Findings,
): string | undefined {
  const disk = overwrittenPaths(program, args)
    .flatMap((path) => [path, ...found.locate(path)])
    .find(isDisk);
  if (disk) return `the disk ${disk}`;
  if (
    program === 'diskutil' &&
    /^(erase|zero|random|partition)Disk$/i.test(args[0] ?? '')
  )
    return 'a disk';
  for (const tree of removedTrees(program, args)) {
    if (/^(~|\$HOME|\$\{HOME\})[/*]*$/.test(tree) && !found.home)
      return 'the home folder';
    const folder = tree.replace(/(^|\/)\*+(\/\*+)*\/*$/, '$1.');
    const wiped =
      folder &&
      found
        .locate(folder)
        .map((path) => vitalFolder(path, found.home))
        .find(Boolean);
    if (wiped) return wiped;
  }
  return undefined;
}

function vitalFolder(
  path: string,
  home: string | undefined,
): string | undefined {
  if (dirname(path) === path) return 'the whole file system';
  const holdsHome =
    home &&
    (physicalPath(home, '.') + sep)
      .toLowerCase()
      .startsWith((path + sep).toLowerCase());
  return holdsHome ? 'the home folder' : undefined;
}

function overwrittenPaths(program: string, args: string[]): string[] {
  if (program === 'dd')
    return args
      .filter((arg) => arg.startsWith('of='))
      .map((arg) => arg.slice(3));
  if (program === 'cp') return args.slice(-1);
  if (program === 'wipefs') return findOption(args, '-a --all') ? args : [];
  return /^(mkfs(\..+)?|mke2fs|mkswap|newfs.*|blkdiscard|shred|tee)$/.test(
    program,
  )
    ? args
    : [];
}

function removedTrees(program: string, args: string[]): string[] {
  if (program === 'rm')
    return findOption(args, '-r -R --recursive') ? operands(args) : [];
  if (program !== 'find') return [];
  const removes =
    args.includes('-delete') ||
    args.some(
      (arg, at) => /^-exec/.test(arg) && /(^|\/)rm$/.test(args[at + 1] ?? ''),
    );
  const filters = args.some((arg) =>
    /^-(i?(name|path|regex)|[acm](time|min)|newer|size|empty|user|perm)/.test(
      arg,
    ),
  );
  if (!removes || filters) return [];
  const starts = operands(
    args.slice(
      0,
      args.findIndex((arg) => /^-[a-z]/.test(arg)),
    ),
  );
  return starts.length > 0 ? starts : ['.'];
}
