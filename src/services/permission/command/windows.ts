import type { Hazard } from './analysis.ts';
import { destructiveHazards } from './destruction.ts';
import type { Findings } from './findings.ts';
import { possiblePaths, splitGit } from './options.ts';
import { judgeReader } from './readers.ts';

const READERS = {
  cmd: /^(dir|type|echo|ver)$/,
  powershell:
    /^(dir|ls|gci|get-childitem|cat|type|gc|get-content|pwd|get-location|test-path|echo|write-output)$/,
};
const REMOVERS = /^(remove-item|ri|rm|rmdir|rd|del|erase)$/;
const RUNS_TEXT =
  /^(cmd|powershell|pwsh|bash|sh|wsl|iex|icm|invoke-.*|start|saps|start-.*|call|for|foreach.*|if|\.|sal|(set|new)-alias)$/;

/** Understands only plain words joined by `&&`, `||`, `;` and `|`. */
export function judgeWindowsLine(
  line: string,
  dialect: 'powershell' | 'cmd',
  found: Findings,
): void {
  const plain = line.replace(/ 2>(&1|nul|\$null)(?=\s|$)/gi, '');
  const token =
    dialect === 'cmd'
      ? /(?:"[^"]*"|[^\s"&|])+|[&|]+|[\r\n"]/g
      : /(?:"[^"]*"|'[^']*'|[^\s"'&|;])+|[&|]+|[;\r\n"']/g;
  if (
    /[$`%!^(){}<>@#,[\]\u0080-\u00a0\u2000-\u206f]/.test(plain) ||
    (dialect === 'cmd' && plain.includes(';'))
  )
    found.hide('it has syntax that cannot be checked');
  let words: string[] = [];
  for (const word of [...(plain.match(token) ?? []), '\n']) {
    if (/^["']$/.test(word) || (word === '&' && dialect === 'powershell'))
      found.hide('it has syntax that cannot be checked');
    if (/^[&|;\r\n]/.test(word)) {
      judgeWords(words, dialect, found);
      words = [];
    } else
      words.push(
        word.replace(
          dialect === 'cmd' ? /"([^"]*)"/g : /"([^"]*)"|'([^']*)'/g,
          (quoted) => quoted.slice(1, -1),
        ),
      );
  }
}

function judgeWords(
  words: string[],
  dialect: 'powershell' | 'cmd',
  found: Findings,
): void {
  const [name, ...args] = words;
  if (name === undefined) return;
  found.spend(words.length);
  const program = (name.split(/[\\/]/).at(-1) ?? '')
    .toLowerCase()
    .replace(/\.(exe|com|cmd|bat)$/, '');
  if (RUNS_TEXT.test(program) || (dialect === 'cmd' && /[/=]/.test(name)))
    found.hide(`${name} runs commands that cannot be checked`);
  if (
    /^(cd|chdir|sl|set|set-location|pushd|popd|path|[a-z]:)$|^cd\W/i.test(name)
  )
    found.doubt(`${name} can change what later commands do`);
  const git = program === 'git' ? judgeReader(program, args) : undefined;
  const paths = possiblePaths(
    args.filter((arg) => dialect !== 'cmd' || !/^\/\w$/.test(arg)),
  );
  // Wildcards, `~` and drives such as `env:` name files that cannot be listed here, as do piped-in names.
  const known =
    !args.some((arg) => /[*?:]|^~|^-fo/i.test(arg)) &&
    (args.length > 0 || !/^(cat|type|gc|get-content)$/.test(program));
  const readOnly =
    known &&
    program === name.toLowerCase() &&
    (git ? git.reads !== undefined : READERS[dialect].test(program));
  for (const path of [...paths, '.'])
    found.note(readOnly ? 'reads' : 'named', path.replaceAll('\\', '/'));
  const removal = REMOVERS.test(program) ? removalHazards(args) : [];
  const hazards = [
    ...removal,
    ...(git
      ? [...destructiveHazards(program, args, found), ...git.hazards]
      : []),
  ];
  if (/^(format|format-volume|clear-disk)$/.test(program))
    found.catastrophe ??= 'a disk';
  if (removal.length > 0)
    found.catastrophe ??= args
      .map((arg) => vitalFolder(arg, found.home))
      .find(Boolean);
  const text = words.join(' ');
  const bare = [
    program,
    ...args.slice(git ? splitGit(args).own.length : 0),
  ].join(' ');
  found.parts.push({
    text,
    spellings: [...new Set([text, bare])],
    readOnly,
    hazards,
    pattern: text,
  });
}

function removalHazards(args: string[]): Hazard[] {
  const words = args.filter(
    (arg) =>
      /^(-r|-fo?|(\/\w)*\/[sf](\/\w)*$)/i.test(arg) && !/^-fi/i.test(arg),
  );
  return words.length > 0
    ? [
        {
          kind: 'destructive',
          reason: 'removes files recursively or by force',
          words,
        },
      ]
    : [];
}

function vitalFolder(
  arg: string,
  home: string | undefined,
): string | undefined {
  const normal = (path: string): string =>
    `${path.replaceAll('\\', '/').replace(/\/(\*(\.\*)?)?$/, '')}/`.toLowerCase();
  const folder = normal(arg);
  if (arg !== '' && /^([a-z]:)?\/$/.test(folder)) return 'a whole drive';
  const isHome =
    /^(~|\$home|\$env:userprofile|%userprofile%)\/$/.test(folder) ||
    (arg !== '' && home && normal(home).startsWith(folder));
  return isHome ? 'the home folder' : undefined;
}
