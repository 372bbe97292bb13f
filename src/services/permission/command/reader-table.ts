import { operands } from './options.ts';

export interface Reader {
  /** Options that make it write or run things. */
  escalates?: string;
  /** Options that make it read more than its arguments name. */
  strays?: string;
  /** Finds any other argument that makes it write or run things. */
  misuse?: (args: string[]) => string | undefined;
  /** `none`: its arguments are not paths. `folder`: it may read the current folder too. */
  reads?: 'none' | 'folder';
  /** Its first operand is a pattern or script, unless one of these options is given. */
  patternUnless?: string;
}

const GREP: Reader = {
  strays: '-R -S --dereference-recursive',
  reads: 'folder',
  patternUnless: '-e -f --regexp --file --exclude-from',
};
const GIT_DIFF: Reader = {
  escalates: '--output --ext-diff --textconv --show-signature --help',
  strays: '-O',
};
const GIT_PLAIN: Reader = { escalates: '--help' };
const CHECKSUM: Reader = { strays: '-c --check' };
const TEST: Reader = { escalates: '-v -R' };

const each = (names: string, reader: Reader): [string, Reader][] =>
  names.split(' ').map((name) => [name, reader]);
const otherThan =
  (allowed: RegExp) =>
  (args: string[]): string | undefined =>
    args.find((arg) => !allowed.test(arg));
const onlyVerbs = (allowed: RegExp): Reader => ({
  ...GIT_DIFF,
  misuse: ([verb = '']) => (allowed.test(verb) ? undefined : verb),
});

export const READERS = new Map<string, Reader>([
  ...each(
    'echo true false : pwd whoami id uname basename dirname seq sleep tr which type command nproc exit',
    { reads: 'none' },
  ),
  ...each(
    'cat head tail nl tac rev cut paste comm cmp stat realpath readlink od fold column df cd',
    {},
  ),
  ...each('md5sum sha1sum sha256sum sha512sum shasum', CHECKSUM),
  ...each('grep egrep fgrep', GREP),
  ...each('test [', TEST),
  [
    'printf',
    {
      reads: 'none',
      misuse: ([first = '']) =>
        /^-v|%[^%a-z]*n/.test(first) ? first : undefined,
    },
  ],
  ['ls', { strays: '-L --dereference', reads: 'folder' }],
  ['wc', { strays: '--files0-from' }],
  ['du', { strays: '-L -X --dereference --files0-from', reads: 'folder' }],
  ['diff', { escalates: '-l --paginate', strays: '-r -X --recursive' }],
  [
    'file',
    {
      escalates: '-C -z -Z --compile --uncompress',
      strays: '-f -m --files-from --magic-file',
    },
  ],
  [
    'sort',
    {
      escalates: '-o -T --output --compress-program --temporary-directory',
      strays: '--files0-from',
    },
  ],
  [
    'uniq',
    {
      misuse: (args) =>
        operands(args)[1] ?? args.slice(0, -1).find((arg) => !/^-./.test(arg)),
    },
  ],
  ['tree', { escalates: '-o -R', strays: '-l', reads: 'folder' }],
  [
    'date',
    {
      misuse: otherThan(/^(\+.*|-[uR]|-I\w*|--utc|--iso-8601.*)$/),
      reads: 'none',
    },
  ],
  [
    'sed',
    {
      escalates: '-i -I -f --in-place --file',
      misuse: unsafeSedWord,
      patternUnless: '-e --expression',
    },
  ],
  [
    'find',
    {
      escalates:
        '-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls',
      strays: '-L -follow -files0-from',
      reads: 'folder',
    },
  ],
  [
    'rg',
    {
      escalates: '--pre --hostname-bin -z --search-zip',
      strays: '-L --follow',
      reads: 'folder',
      patternUnless: '-e -f --regexp --files --ignore-file',
    },
  ],
]);

export const GIT_READERS = new Map<string, Reader>([
  ...each('diff log show shortlog rev-list diff-tree', GIT_DIFF),
  ...each(
    'status rev-parse describe merge-base ls-tree show-ref check-ignore',
    GIT_PLAIN,
  ),
  ['ls-files', { ...GIT_PLAIN, strays: '-X' }],
  ['blame', { ...GIT_DIFF, strays: '-S -O' }],
  [
    'cat-file',
    {
      escalates: '--textconv --filters --help',
      strays: '--batch --batch-command',
    },
  ],
  [
    'grep',
    {
      escalates: '-O --open-files-in-pager --textconv --help',
      patternUnless: '-e -f',
    },
  ],
  [
    'branch',
    {
      misuse: otherThan(
        /^(-[arv]+|--(all|remotes|verbose|list|show-current|merged|no-merged|no-color|sort=.*))$/,
      ),
    },
  ],
  ['tag', { misuse: otherThan(/^(-l|-n\d*|--list|--sort=.*)$/) }],
  ['remote', { misuse: otherThan(/^(-v|--verbose)$/) }],
  ['stash', onlyVerbs(/^(list|show)$/)],
  ['worktree', onlyVerbs(/^list$/)],
  ['reflog', onlyVerbs(/^(|show|-\d+|-n)$/)],
]);

const SED_ADDRESS = String.raw`(?:\d+|\$|\+\d+|/[^/\\[\n]*/)`;
const SED_FIELD = String.raw`(?:[^/\\[\n]|\\.|\[[^/\\[\]\n]+\])*`;
const SED_SAFE = new RegExp(
  `^(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)?!?(?:[pdq=]|s/${SED_FIELD}/${SED_FIELD}/[gipI\\d]*)$`,
);

/** sed's language can write and run, so only printing, deleting and plain substitution pass. */
function unsafeSedWord(args: string[]): string | undefined {
  const option = args.find(
    (arg) => arg.startsWith('-') && !/^(-[nErsuz]*e?|--quiet)$/.test(arg),
  );
  const [first] = operands(args);
  const scripts = args.filter(
    (arg, at) => arg === first || /^-\w*e$/.test(args[at - 1] ?? ''),
  );
  return (
    option ??
    scripts.find(
      (script) =>
        !script.split(';').every((step) => SED_SAFE.test(step.trim())),
    )
  );
}
