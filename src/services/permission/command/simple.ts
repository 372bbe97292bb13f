import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isFolder } from '../../../platform/find-file.ts';
import { withDrive } from '../../../platform/paths.ts';
import type { CommandPart } from './analysis.ts';
import { destructiveHazards, findCatastrophe } from './destruction.ts';
import type { Findings } from './findings.ts';
import { operands, possiblePaths, splitGit } from './options.ts';
import { isInBareRepository } from './paths.ts';
import { judgeReader } from './readers.ts';
import type { Argument } from './words.ts';
import { commandsOfFind, isFixed, shellCode, unwrap } from './wrappers.ts';

const CHANGES_SHELL =
  /^(export|declare|typeset|local|readonly|unset|read|readarray|mapfile|getopts|shopt|hash|enable|popd|trap)$/;
const HAS_SUBCOMMANDS =
  /^(git|npm|pnpm|yarn|bun|deno|cargo|go|docker|kubectl|gh|pip3?|uv|poetry|dotnet|make|brew|apt(-get)?)$/;
const RUNS_ANYTHING =
  /^(.*sh|eval|python[\d.]*|node|perl|ruby|php|g?awk|npx|bunx|rm|env|sudo|xargs)$/;
/** Modules that do one job, whatever their arguments. */
const PYTHON_TOOLS =
  /^(pytest|unittest|mypy|pyright|ruff|black|isort|flake8|pylint|tox|nox|build|compileall|py_compile|doctest)$/;
/** These take patterns or messages among their files, and read no git history. */
const TAKES_TEXT = /^([ef]?grep|rg|jq|yq|git (commit|tag)) /;
const LIKE_CODE = /\.key$|\w\.env$/i;

export interface LineContext {
  /** The next command runs only if this one succeeds. */
  guarded: boolean;
  walkLine: (line: string) => void;
}

/** Records one simple command, and the commands that it runs in turn. */
export function judgeSimple(
  words: Argument[],
  found: Findings,
  around: LineContext,
): void {
  const text = spell(words);
  const { command, spellings, plain } = peel(words, found);
  const [name, ...args] = command;
  if (!name) return;
  const program = programName(name);
  const texts = args.map((arg) => arg.text);
  const values = args.flatMap((arg) => arg.values);
  const reading = judgeReader(program, values);
  const known = args.every((arg) => arg.known);
  const readOnly =
    plain &&
    known &&
    reading.reads !== undefined &&
    !isMisledByFiles(program, values, found);
  const hazards = [
    ...destructiveHazards(program, values, found),
    ...reading.hazards,
  ];
  if (program === 'git')
    spellings.push(
      ['git', ...texts.slice(splitGit(texts).own.length)].join(' '),
    );
  const exact = command.length < words.length || hazards.length > 0;
  const pattern = exact ? text : suggestPattern(name.text, texts);
  const part: CommandPart = {
    text,
    spellings: [...new Set(spellings)],
    readOnly,
    hazards,
    pattern,
    ...(program === 'rm' &&
      plain &&
      known && {
        removes: operands(values).flatMap((path) => found.locate(path)),
      }),
  };
  found.parts.push(part);
  const takesText = plain && spellings.some((one) => TAKES_TEXT.test(one));
  for (const path of reading.reads ?? possiblePaths(values)) {
    if (takesText && isCode(path, found)) continue;
    found.note(readOnly ? 'reads' : 'named', path);
  }
  found.catastrophe ??= findCatastrophe(program, texts, found);
  if (!known && /^(find|sed|sort|rg|rm|printf|test|\[)$/.test(program))
    found.doubt(`an argument of ${program} is not known`);
  if (!known && program === 'git' && !isCommitMessage(args))
    found.doubt('an argument of git is not known');
  if (program === 'cd' && command !== words)
    found.doubt('a wrapped cd may or may not take effect');
  followEffects(program, args, found, around);
}

/** `item.key` is named like a secret file, but is none unless it exists. */
function isCode(word: string, found: Findings): boolean {
  return (
    LIKE_CODE.test(word) &&
    found.isClear &&
    !found.locate(word).some((path) => existsSync(path))
  );
}

/** Whether this is a commit whose only unknown words are its messages. */
function isCommitMessage(args: Argument[]): boolean {
  return (
    args[0]?.text === 'commit' &&
    args.every(
      (arg, at) =>
        arg.known || /^(-a?m|--message)$/.test(args[at - 1]?.text ?? ''),
    )
  );
}

/** diff follows links in folders. A project can ship a bare repository, whose settings make git run programs. */
function isMisledByFiles(
  program: string,
  args: string[],
  found: Findings,
): boolean {
  if (program === 'git') return found.locate('.').some(isInBareRepository);
  return (
    program === 'diff' &&
    possiblePaths(args).some((path) => found.locate(path).some(isFolder))
  );
}

function spell(words: Argument[]): string {
  return words
    .filter((word) => word.values.length > 0)
    .map((word) => word.text)
    .join(' ');
}

function programName(word: Argument): string {
  return (word.text.split(/[\\/]/).at(-1) ?? '')
    .toLowerCase()
    .replace(/\.exe$/, '');
}

/** Takes off assignments and wrappers. `plain` says that they leave the command's meaning as it is. */
function peel(
  words: Argument[],
  found: Findings,
): { command: Argument[]; spellings: string[]; plain: boolean } {
  const spellings: string[] = [];
  let plain = true;
  let command = words;
  for (let name = command[0]; name; name = command[0]) {
    found.spend(command.length);
    spellings.push(spell(command));
    const args = command.slice(1);
    if (/^\w+\+?=/.test(name.text) && args.length > 0) {
      plain = false;
      command = args;
      continue;
    }
    if (!isFixed(name) || /[*?]/.test(name.text))
      found.hide(`the program ${name.text} is not known`);
    const program = programName(name);
    spellings.push(spell([{ ...name, text: program }, ...args]));
    plain &&= program === name.text;
    const wrapped = unwrap(program, args, found);
    if (!wrapped) break;
    plain &&= wrapped.transparent;
    command = wrapped.inner;
  }
  return { command, spellings, plain };
}

function suggestPattern(program: string, args: string[]): string {
  const whole = [program, ...args].join(' ');
  if (
    /(^|\/)python[\d.]*$/.test(program) &&
    args[0] === '-m' &&
    PYTHON_TOOLS.test(args[1] ?? '')
  )
    return `${program} -m ${args[1]} *`;
  if (
    /^(npx|bunx)$/.test(program) &&
    /^\w[\w-]*$/.test(args[0] ?? '') &&
    !RUNS_ANYTHING.test(args[0] ?? '')
  )
    return `${program} ${args[0]} *`;
  if (RUNS_ANYTHING.test(program.replace(/.*\//, ''))) return whole;
  if (!HAS_SUBCOMMANDS.test(program)) return `${program} *`;
  const count =
    /^(run|exec|x|dlx|compose)$/.test(args[0] ?? '') || program === 'gh'
      ? 2
      : 1;
  const verbs = args.slice(0, count);
  return verbs.length === count &&
    verbs.every((verb) => /^\w[\w:.-]*$/.test(verb))
    ? `${program} ${verbs.join(' ')} *`
    : whole;
}

function followEffects(
  program: string,
  args: Argument[],
  found: Findings,
  around: LineContext,
): void {
  if (program === 'cd' || program === 'pushd')
    changeFolder(args, found, around.guarded);
  if (CHANGES_SHELL.test(program))
    found.doubt(`${program} can change what later commands do`);
  if (
    program === 'set' &&
    !args.every((arg) => /^([-+][euxo]+|pipefail)$/.test(arg.text))
  )
    found.doubt('set can change what later commands do');
  const before = found.folders;
  for (const command of program === 'find' ? commandsOfFind(args) : []) {
    found.descend(() => judgeSimple(command, found, around));
  }
  const code = shellCode(program, args, found);
  if (!code.every(isFixed))
    found.hide(`${program} runs text that is not known`);
  if (code.length > 0) around.walkLine(spell(code));
  if (found.folders !== before) found.mayBeIn(before);
}

function changeFolder(
  args: Argument[],
  found: Findings,
  guarded: boolean,
): void {
  const target = args.length === 0 ? found.home : args.at(-1)?.text;
  if (
    !target ||
    args.length > 1 ||
    /^[-+]/.test(target) ||
    !args.every(isFixed)
  )
    found.doubt('the folder after cd is not known');
  if (!target) return;
  const folders = found.folders.flatMap((folder) => {
    const next = resolve(folder, withDrive(target));
    return guarded || isFolder(next) ? [next] : [next, folder];
  });
  // The shell falls back on the physical path when the logical one is missing.
  const physical = target.includes('..') ? found.locate(target) : [];
  found.folders = [];
  found.mayBeIn([...folders, ...physical]);
}
