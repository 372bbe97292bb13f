import { mkdirSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { description, version } from '../../../package.json';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { writeOut } from '../../platform/stdio.ts';
import { emptyTurn } from '../../protocol/report.ts';
import { FORMATS, type Format, printResult } from '../print/output.ts';
import { addRunOptions, type RunFlags } from './options.ts';
import { SUBCOMMANDS } from './subcommands.ts';

/** Resolves to the exit code. */
export async function main(args: string[]): Promise<number> {
  const program = new Command('minicode')
    .description(description)
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .option('-d, --cwd <dir>', 'work in this folder (created if absent)')
    .hook('preAction', (root) => enterFolder(root.opts().cwd))
    .exitOverride()
    .configureOutput({
      writeOut: (text) => writeOut(text.trimEnd()),
      outputError: () => {},
    });
  try {
    await define(program, args);
    await program.parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const usage =
      error instanceof UsageError || error instanceof CommanderError;
    const message = messageOf(error).replace(/^error: /, '');
    return printResult(
      formatIn(args),
      emptyTurn(usage ? 'config_error' : 'error', message),
    );
  }
}

/** Only a first word is a subcommand: `minicode -p undo` is a prompt. */
async function define(program: Command, args: string[]): Promise<void> {
  const [first = ''] = args;
  const name = ['-d', '--cwd'].includes(first)
    ? args[2]
    : args[first.startsWith('--cwd=') ? 1 : 0];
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
function formatIn(args: string[]): Format {
  const words = args.flatMap((arg) =>
    arg.startsWith('--') ? arg.split('=') : arg,
  );
  const at = words.lastIndexOf('--output-format');
  return (
    FORMATS.find((format) => at >= 0 && format === words[at + 1]) ?? 'text'
  );
}
