import { Argument, Command, type Option } from 'commander';
import { writeRaw } from '../../../platform/stdio.ts';
import { addRunOptions } from '../options.ts';
import { SUBCOMMANDS } from '../subcommands.ts';

interface Words {
  /** By subcommand; the empty name is minicode itself. */
  under: [name: string, words: string[]][];
  /** By subcommand and option, since `--output-format` differs among them. */
  values: [name: string, flag: string, words: string[]][];
}

const SCRIPTS: Record<string, (words: Words) => string> = {
  bash,
  zsh,
  fish,
  powershell,
};

export function define(command: Command): void {
  command
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action(async (shell: string) =>
      writeRaw(SCRIPTS[shell]?.(await collectWords()) ?? ''),
    );
}

/** Read off the commands themselves, so the scripts cannot fall behind. */
async function collectWords(): Promise<Words> {
  const root = addRunOptions(
    new Command('').option('--cwd').option('--version'),
  );
  for (const { name, load } of SUBCOMMANDS)
    (await load()).define(root.command(name));
  const family = (command: Command): Command[] => [
    command,
    ...command.commands.flatMap(family),
  ];
  const optionsOf = (command: Command): Option[] =>
    (command === root ? [root] : family(command)).flatMap(
      ({ options }) => options,
    );
  const wordsOf = (command: Command): string[] => [
    ...command.commands.map((child) => child.name()),
    ...command.registeredArguments.flatMap(
      ({ argChoices }) => argChoices ?? [],
    ),
    ...optionsOf(command).flatMap(({ long }) => long ?? []),
    '--help',
  ];
  const valuesOf = (command: Command): Words['values'] =>
    optionsOf(command).flatMap(({ long, argChoices }): Words['values'] =>
      long && argChoices ? [[command.name(), long, argChoices]] : [],
    );
  const commands = [...root.commands, root];
  return {
    under: commands.map((command) => [
      command.name(),
      [...new Set(wordsOf(command))],
    ]),
    values: commands.flatMap(valuesOf),
  };
}

/** Sets `offer` from `$1`, the first word, and `$2`, the one before the cursor. */
function posixChooser({ under, values }: Words): string {
  const arm = (pattern: string, words: string[]): string =>
    `    ${pattern}) offer='${words.join(' ')}' ;;`;
  return `_minicode_offer() {
  case "$1" in
${under.map(([name, words]) => arm(name || '*', words)).join('\n')}
  esac
  case "$1:$2" in
${values.map(([name, flag, words]) => arm(`${name || '*'}:${flag}`, words)).join('\n')}
  esac
}`;
}

function bash(words: Words): string {
  return `${posixChooser(words)}
_minicode() {
  local offer first=
  [ "$COMP_CWORD" -gt 1 ] && first=\${COMP_WORDS[1]}
  _minicode_offer "$first" "\${COMP_WORDS[COMP_CWORD-1]}"
  COMPREPLY=($(compgen -W "$offer" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _minicode minicode`;
}

function zsh(words: Words): string {
  return `#compdef minicode
${posixChooser(words)}
_minicode() {
  local offer first=
  (( CURRENT > 2 )) && first=\${words[2]}
  _minicode_offer "$first" "\${words[CURRENT-1]}"
  compadd -- \${=offer} || _files
}
compdef _minicode minicode`;
}

function fish({ under, values }: Words): string {
  const names = under
    .map(([name]) => name)
    .join(' ')
    .trim();
  const start = (name: string): string =>
    `complete -c minicode -n '${name ? `__fish_seen_subcommand_from ${name}` : `not __fish_seen_subcommand_from ${names}`}'`;
  return [
    ...under.map(([name, words]) => `${start(name)} -a '${words.join(' ')}'`),
    ...values.map(
      ([name, flag, words]) =>
        `${start(name)} -l ${flag.slice(2)} -x -a '${words.join(' ')}'`,
    ),
  ].join('\n');
}

function powershell({ under, values }: Words): string {
  const table = (rows: Words['under']): string =>
    `@{ ${[...new Map(rows)].map(([key, words]) => `'${key}' = '${words.join(' ')}'`).join('; ')} }`;
  return `Register-ArgumentCompleter -Native -CommandName minicode, minicode.cmd -ScriptBlock {
  param($word, $ast, $cursor)
  $under = ${table(under)}
  $values = ${table(values.map(([name, flag, words]) => [`${name}:${flag}`, words]))}
  $typed = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  $name = if ($under["$($typed[1])"]) { "$($typed[1])" } else { '' }
  $offer = $values["$($name):$($typed[-1])"]
  if (-not $offer) { $offer = $under[$name] }
  $offer.Split(' ') | Where-Object { $_.StartsWith($word) }
}`;
}
