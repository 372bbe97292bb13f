import { mkdirSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Command, CommanderError } from 'commander';
import { config as configureZod } from 'zod';
import { description, version } from '../../../package.json';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { locateFolders } from '../../platform/folders.ts';
import { writeOut } from '../../platform/stdio.ts';
import { removeAbandonedTempDirs } from '../../platform/temp.ts';
import { emptyTurn } from '../../protocol/report.ts';
import { isVault } from '../../services/config/data-folder.ts';
import { FORMATS, type OutputFormat, printResult } from '../print/output.ts';
import { addRunOptions, type RunFlags } from './options.ts';
import { SUBCOMMANDS } from './subcommands.ts';

/** Resolves to the exit code. */
export async function main(args: string[]): Promise<number> {
  // Most schemas are used once, and compiling one costs far more than that.
  configureZod({ jitless: true });
  // At the end, since an undo may still need what a killed turn kept there.
  process.once('exit', removeAbandonedTempDirs);
  const program = new Command('minicode')
    .description(description)
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .option('-d, --cwd <dir>', 'work in this folder (created if absent)')
    .hook('preAction', (root) => {
      enterFolder(root.opts().cwd);
      return askForPassphrase(args);
    })
    .exitOverride()
    .configureOutput({
      writeOut: (text) => writeOut(text.trimEnd()),
      outputError: () => {},
    });
  try {
    const words = asHelpOption(args);
    await define(program, words);
    await program.parseAsync(words, { from: 'user' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const usage =
      error instanceof UsageError || error instanceof CommanderError;
    const message =
      messageOf(error).replace(/^error: /, '') +
      (error instanceof CommanderError ? quotingHint(args) : '');
    return printResult(
      formatIn(args),
      emptyTurn(usage ? 'config_error' : 'error', message),
    );
  }
}

/** `help` and `help mcp` are no prompts, though `help me` is. */
function asHelpOption(args: string[]): string[] {
  const [first, ...rest] = args;
  const namesCommand = SUBCOMMANDS.some(({ name }) => name === rest.join(' '));
  return first === 'help' && (rest.length === 0 || namesCommand)
    ? [...rest, '--help']
    : args;
}

function afterFolder(args: string[]): string[] {
  const [first = ''] = args;
  if (['-d', '--cwd'].includes(first)) return args.slice(2);
  return args.slice(first.startsWith('--cwd=') ? 1 : 0);
}

/** For a prompt that happens to start with a subcommand's name. */
function quotingHint(args: string[]): string {
  const words = afterFolder(args);
  const mayBePrompt =
    words.length > 1 &&
    SUBCOMMANDS.some(({ name }) => name === words[0]) &&
    !words.some((word) => word.startsWith('-'));
  return mayBePrompt
    ? `\n"${words[0]}" is a subcommand. To send these words as a prompt, quote them: minicode "${words.join(' ')}"`
    : '';
}

/** Only a first word is a subcommand: `minicode -p undo` is a prompt. */
async function define(program: Command, args: string[]): Promise<void> {
  const [name] = afterFolder(args);
  const subcommand = SUBCOMMANDS.find((one) => one.name === name);
  if (subcommand) {
    const module = await subcommand.load();
    module.define(
      program.command(subcommand.name).description(subcommand.summary),
    );
    return;
  }
  const list = SUBCOMMANDS.map(
    (one) => `  ${one.name.padEnd(12)}${one.summary}`,
  );
  addRunOptions(program)
    .argument('[prompt...]', 'what to do')
    .addHelpText('after', `\nCommands:\n${list.join('\n')}`)
    .action(async (words: string[], flags: RunFlags) => {
      const { run } = await import('./run.ts');
      process.exitCode = await run(words.join(' '), flags);
    });
}

/** The one passphrase is asked for here, before anything reads the data folder. */
async function askForPassphrase(args: string[]): Promise<void> {
  const [name = ''] = afterFolder(args);
  const needsNone =
    /^(vault|verify|update|completion)$/.test(name) ||
    (name === 'pack' && !args.includes('--kb'));
  if (needsNone || process.env.MINICODE_PASSPHRASE || !isatty(0)) return;
  const { dataDir } = locateFolders(process.env, { ephemeral: true });
  if (isVault(dataDir))
    await (await import('./vault-prompts.ts')).unlockAtTerminal(dataDir);
}

function enterFolder(folder: string | undefined): void {
  if (folder === undefined) return;
  try {
    mkdirSync(folder, { recursive: true });
    process.chdir(folder);
  } catch (error) {
    throw new UsageError(`Cannot work in ${folder}: ${messageOf(error)}`);
  }
}

/** A script that asked for JSON gets JSON, even if its other options are bad. */
function formatIn(args: string[]): OutputFormat {
  const end = args.indexOf('--');
  const words = (end < 0 ? args : args.slice(0, end)).flatMap((arg) =>
    arg.startsWith('--') ? arg.split('=') : arg,
  );
  if (words.includes('--json')) return 'json';
  const at = words.lastIndexOf('--output-format');
  return (
    FORMATS.find((format) => at >= 0 && format === words[at + 1]) ?? 'text'
  );
}
