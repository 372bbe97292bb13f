import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Settings } from '../../services/config/schema.ts';
import { MODES, type Mode } from '../../services/permission/modes.ts';
import { FORMATS, type Format } from '../print/output.ts';

export interface RunFlags {
  print?: boolean;
  verbose?: boolean;
  outputFormat: Format;
  maxTurns?: number;
  model?: string;
  provider?: string;
  demo?: boolean;
  permissionMode?: Mode;
}

export function addRunOptions(command: Command): Command {
  return command
    .option('-p, --print', 'run once and print the answer')
    .option('-v, --verbose', 'show each step on stderr')
    .addOption(
      new Option('--output-format <format>', 'what --print writes')
        .choices(FORMATS)
        .default('text'),
    )
    .option(
      '--max-turns <n>',
      'stop after n model replies (50 with --print)',
      positiveInteger,
    )
    .option('--model <name>', 'the model to use')
    .option('--provider <name>', 'a preset, or a key of "providers"')
    .option('--demo', 'watch a scripted model fix a bug in a scratch project')
    .addOption(
      new Option('--permission-mode <mode>', 'what may run unasked').choices(
        MODES,
      ),
    );
}

/** The flags that are also settings. */
export function settingsOf(flags: RunFlags): Settings {
  return {
    model: flags.model,
    provider: flags.provider,
    logLevel: flags.verbose ? 'debug' : undefined,
    permissions: { mode: flags.permissionMode },
  };
}

export function positiveInteger(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number above 0.');
}
