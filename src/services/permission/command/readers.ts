import type { Hazard } from './analysis.ts';
import { findOption, operands, possiblePaths, splitGit } from './options.ts';
import { GIT_READERS, READERS, type Reader } from './reader-table.ts';

export interface Reading {
  /** The paths that it reads, if reading them is all that it does. */
  reads?: string[];
  hazards: Hazard[];
}

export function judgeReader(program: string, args: string[]): Reading {
  return program === 'git'
    ? judgeGit(args)
    : judge(READERS.get(program), program, args);
}

function escalation(program: string, word: string): Hazard {
  return {
    kind: 'escalation',
    reason: `${word} can make ${program} write or run things`,
    words: [word],
  };
}

function judge(
  reader: Reader | undefined,
  program: string,
  args: string[],
): Reading {
  if (!reader) return { hazards: [] };
  const risky = args.filter((arg) => findOption([arg], reader.escalates ?? ''));
  if (risky.length > 0)
    return { hazards: risky.map((word) => escalation(program, word)) };
  const misuse = reader.misuse?.(args);
  // `git branch NAME` is ordinary use of git, which a rule for git is meant to cover.
  if (misuse !== undefined)
    return { hazards: program === 'git' ? [] : [escalation(program, misuse)] };
  if (findOption(args, reader.strays ?? '')) return { hazards: [] };
  if (reader.reads === 'none') return { reads: [], hazards: [] };
  const hasPattern =
    reader.patternUnless && !findOption(args, reader.patternUnless);
  const paths = possiblePaths(args).slice(
    hasPattern && operands(args).length > 0 ? 1 : 0,
  );
  // BSD programs take all that follows the first operand as files, dashes or not.
  const dashed = args.filter((arg) => /^-.*\/\.\.\//.test(arg));
  return {
    reads: [...paths, ...dashed, ...(reader.reads === 'folder' ? ['.'] : [])],
    hazards: [],
  };
}

function judgeGit(args: string[]): Reading {
  const { own, subcommand, rest } = splitGit(args);
  const reading = judge(GIT_READERS.get(subcommand), 'git', rest);
  const risky = [
    ...own.filter((arg) => /^(-c|--config-env|--exec-path)/.test(arg)),
    ...rest.filter((arg) =>
      findOption([arg], '--upload-pack --receive-pack --exec --extcmd'),
    ),
    ...(/^(rebase|difftool)$/.test(subcommand)
      ? rest.filter((arg) => findOption([arg], '-x'))
      : []),
  ];
  const hazards = [
    ...reading.hazards,
    ...risky.map((word) => escalation('git', word)),
  ];
  const plain =
    risky.length === 0 &&
    own.every((arg) => /^(--no-pager|-P|--no-optional-locks)$/.test(arg));
  return plain && reading.reads
    ? { reads: [...reading.reads, '.'], hazards }
    : { hazards };
}
