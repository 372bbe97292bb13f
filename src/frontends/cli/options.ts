import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { SessionSource } from '../../app/open-log.ts';
import { isFolder } from '../../platform/find-file.ts';
import { resolvePath } from '../../platform/paths.ts';
import { HOST_HELP, isHostPattern } from '../../platform/sandbox/openings.ts';
import { STRATEGIES } from '../../protocol/strategy.ts';
import type { Settings } from '../../services/config/schema.ts';
import { MODES, type Mode } from '../../services/permission/modes.ts';
import { isRule, RULE_HELP } from '../../services/permission/rule.ts';
import { FORMATS, type OutputFormat } from '../print/output.ts';

/** The value of a bare `--resume`: a front end that can ask shows a picker. */
export const PICK_SESSION = true;

/** A timer holds about twice as many. */
const MAX_SECONDS = 1_000_000;

export interface PermissionFlags {
  permissionMode?: Mode;
  allow?: string[];
  deny?: string[];
  tools?: string[];
  allowHost?: string[];
  allowPort?: number[];
  allowRead?: string[];
  allowWrite?: string[];
  addDir?: string[];
}

export interface RunFlags extends PermissionFlags {
  print?: boolean;
  verbose?: boolean;
  outputFormat: OutputFormat;
  inputFormat?: 'text' | 'stream-json';
  jsonSchema?: string;
  maxTurns?: number;
  maxSeconds?: number;
  appendSystemPrompt?: string;
  agent?: string;
  model?: string;
  provider?: string;
  strategy?: Settings['strategy'];
  check?: Settings['check'];
  demo?: boolean;
  continue?: boolean;
  resume?: string | typeof PICK_SESSION;
  fork?: string;
  session?: string;
  ephemeral?: boolean;
  worktree?: string;
  /** No flag sets these rules: a worktree takes them from its checkout. */
  ask?: string[];
}

export function addRunOptions(command: Command): Command {
  command
    .option('-p, --print', 'run once and print the answer')
    .option('-v, --verbose', 'show each step on stderr')
    .addOption(
      new Option('--output-format <format>', 'what --print writes')
        .choices(FORMATS)
        .default('text'),
    )
    .addOption(
      new Option(
        '--input-format <format>',
        'stream-json: a prompt on each line of stdin',
      ).choices(['text', 'stream-json']),
    )
    .option('--json-schema <json|file>', 'the answer is JSON that fits this')
    .option('--max-seconds <n>', 'stop after n seconds', seconds)
    .option(
      '--max-turns <n>',
      'stop after n model replies (50 with --print)',
      positiveInteger,
    )
    .option('--append-system-prompt <text>', 'add to the system prompt')
    .addOption(
      new Option(
        '--agent <name>',
        'work as this agent, with its prompt and tools',
      ).conflicts('demo'),
    )
    .option('--model <name>', 'the model to use')
    .option('--provider <name>', 'a preset, or a key of "providers"')
    .addOption(
      new Option('--strategy <name>', 'how a prompt is worked on').choices(
        STRATEGIES,
      ),
    )
    .option('--check <command>', 'the work is done when this passes', nonBlank)
    .option('--no-check', 'infer no check from the prompt')
    .addOption(
      new Option(
        '-w, --worktree <name>',
        'work in a git worktree of that name',
      ).conflicts('demo'),
    )
    .option('--demo', 'watch a scripted model fix a bug in a scratch project');
  return addPermissionOptions(addSessionOptions(command));
}

function addSessionOptions(command: Command): Command {
  const sources = [
    new Option('-c, --continue', "go on with this project's latest session"),
    new Option('--resume [id]', 'go on with a session, by its id or name'),
    new Option('--fork <id>', 'go on in a copy of a session'),
    new Option('--session <name>', 'open or create a named session'),
  ];
  const names = sources.map((option) => option.name());
  for (const option of sources) {
    const others = names.filter((name) => name !== option.name());
    command.addOption(option.conflicts([...others, 'ephemeral', 'demo']));
  }
  return command.option('--ephemeral', 'store nothing in the data folder');
}

/** With nobody to pick, a bare `--resume` means the latest. */
export function sourceOf(flags: RunFlags): SessionSource | undefined {
  const { resume, fork, session } = flags;
  if (flags.continue || resume === PICK_SESSION) return { kind: 'continue' };
  if (resume !== undefined) return { kind: 'resume', id: resume };
  if (fork !== undefined) return { kind: 'fork', id: fork };
  if (session !== undefined) return { kind: 'named', name: session };
  return undefined;
}

export function addPermissionOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--permission-mode <mode>', 'what may run unasked').choices(
        MODES,
      ),
    )
    .option('--allow <rule>', 'allow calls, as in "Bash(npm test *)"', addRule)
    .option('--deny <rule>', 'refuse calls; both may repeat', addRule)
    .option(
      '--allow-host <host>',
      'let sandboxed commands reach a host',
      addHost,
    )
    .option('--allow-port <n>', 'let them reach a port of localhost', addPort)
    .option('--allow-read <path>', 'let them read a file or folder', addPath)
    .option('--allow-write <path>', 'let them write in a folder', addPath)
    .option(
      '--add-dir <dir>',
      'one more project folder; all five may repeat',
      addFolder,
    )
    .option(
      '--tools <names>',
      'offer only these, as in Read,Grep',
      (text) => text.match(/[^\s,]+/g) ?? [],
    );
}

function addRule(rule: string, earlier: string[] = []): string[] {
  if (isRule(rule)) return [...earlier, rule];
  throw new InvalidArgumentError(RULE_HELP);
}

function addHost(host: string, earlier: string[] = []): string[] {
  if (isHostPattern(host)) return [...earlier, host];
  throw new InvalidArgumentError(HOST_HELP);
}

function addPort(text: string, earlier: number[] = []): number[] {
  if (/^[1-9]\d*$/.test(text) && Number(text) < 65_536)
    return [...earlier, Number(text)];
  throw new InvalidArgumentError('Expected a port from 1 to 65535.');
}

/** Absolute, since `--cwd` may follow, and a server's sessions work elsewhere. */
function addPath(given: string, earlier: string[] = []): string[] {
  const path = resolvePath(
    given,
    process.cwd(),
    process.env.HOME ?? process.env.USERPROFILE,
  );
  if (given && existsSync(path)) return [...earlier, path];
  throw new InvalidArgumentError('It does not exist.');
}

function addFolder(given: string, earlier: string[] = []): string[] {
  const paths = addPath(given, earlier);
  if (paths.every(isFolder)) return paths;
  throw new InvalidArgumentError('It is not a folder.');
}

/** The flags that are also settings. */
export function settingsOf(flags: RunFlags): Settings {
  const { allowHost, allowPort, allowRead, allowWrite, addDir } = flags;
  const sandbox = {
    allowHosts: allowHost,
    allowPorts: allowPort,
    allowRead,
    allowWrite,
    addDirs: addDir,
  };
  return {
    ...(Object.values(sandbox).some(Boolean) && { sandbox }),
    model: flags.model,
    provider: flags.provider,
    strategy: flags.strategy,
    check: flags.check,
    logLevel: flags.verbose ? 'debug' : undefined,
    permissions: {
      mode: flags.permissionMode,
      allow: flags.allow,
      ask: flags.ask,
      deny: flags.deny,
    },
  };
}

function nonBlank(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('Expected a command.');
}

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= MAX_SECONDS) return Number(text);
  throw new InvalidArgumentError(
    `Expected a number above 0, up to ${MAX_SECONDS}.`,
  );
}

function positiveInteger(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number above 0.');
}

/** The parser of an option that may repeat. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
