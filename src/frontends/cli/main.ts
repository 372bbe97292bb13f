import { Command, CommanderError } from 'commander';
import { description, version } from '../../../package.json';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { writeOut } from '../../platform/stdio.ts';
import { emptyTurn } from '../../protocol/report.ts';
import { FORMATS, type Format, printResult } from '../print/output.ts';
import { addRunOptions, type RunFlags } from './options.ts';
import { run } from './run.ts';

/** Resolves to the exit code. */
export async function main(args: string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('minicode')
    .description(description)
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .argument('[prompt...]', 'what to do')
    .exitOverride()
    .configureOutput({
      writeOut: (text) => writeOut(text.trimEnd()),
      outputError: () => {},
    });
  addRunOptions(program).action(async (words: string[], flags: RunFlags) => {
    exitCode = await run(words.join(' '), flags);
  });

  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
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
