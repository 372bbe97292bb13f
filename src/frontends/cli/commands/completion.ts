import { Argument, Command } from 'commander';
import { writeRaw } from '../../../platform/stdio.ts';
import { addRunOptions } from '../options.ts';
import { SUBCOMMANDS } from '../subcommands.ts';

interface Words {
  /** By subcommand; the empty name is minicode itself. */
  under: [name: string, words: string[]][];
  /** By option. */
  values: [flag: string, words: string[]][];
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
  const wordsOf = (command: Command): string[] => [
    ...command.commands.map((child) => child.name()),
    ...command.registeredArguments.flatMap(
      ({ argChoices }) => argChoices ?? [],
    ),
    ...(command === root ? [root] : family(command)).flatMap(({ options }) =>
      options.flatMap(({ long }) => long ?? []),
    ),
    '--help',
  ];
  const values = family(root)
    .flatMap(({ options }) => options)
    .flatMap(({ long, argChoices }): Words['values'] =>
      long && argChoices ? [[long, argChoices]] : [],
    );
  return {
    under: [...root.commands, root].map((command) => [
      command.name(),
      [...new Set(wordsOf(command))],
    ]),
    values: [...new Map(values)],
  };
}

/** Sets `offer` from `$1`, the first word, and `$2`, the one before the cursor. */
function posixChooser({ under, values }: Words): string {
  const arms = (rows: Words['under']): string =>
    rows
      .map(
        ([name, words]) => `    ${name || '*'}) offer='${words.join(' ')}' ;;`,
      )
      .join('\n');
  return `_minicode_offer() {\n  case "$1" in\n${arms(under)}\n  esac\n  case "$2" in\n${arms(values)}\n  esac\n}`;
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
  return [
    ...under.map(([name, words]) => {
      const when = name
        ? `__fish_seen_subcommand_from ${name}`
        : `not __fish_seen_subcommand_from ${names}`;
      return `complete -c minicode -n '${when}' -a '${words.join(' ')}'`;
    }),
    ...values.map(
      ([flag, words]) =>
        `complete -c minicode -l ${flag.slice(2)} -x -a '${words.join(' ')}'`,
    ),
  ].join('\n');
}

function powershell({ under, values }: Words): string {
  const table = (rows: Words['under']): string =>
    `@{ ${rows.map(([name, words]) => `'${name}' = '${words.join(' ')}'`).join('; ')} }`;
  return `Register-ArgumentCompleter -Native -CommandName minicode -ScriptBlock {
  param($word, $ast, $cursor)
  $under = ${table(under)}
  $values = ${table(values)}
  $typed = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  $offer = $values["$($typed[-1])"]
  if (-not $offer) { $offer = $under["$($typed[1])"] }
  if (-not $offer) { $offer = $under[''] }
  $offer.Split(' ') | Where-Object { $_.StartsWith($word) }
}`;
}
