/**
 * The first argument that gives one of the space-separated `options`. `-o` is found
 * in a cluster, `--output` abbreviated or with a value, and `-delete` only whole.
 */
export function findOption(
  args: string[],
  options: string,
): string | undefined {
  const wanted = options.split(' ');
  return args.find((arg) => wanted.some((option) => gives(arg, option)));
}

function gives(arg: string, option: string): boolean {
  if (option.startsWith('--')) {
    const [name = ''] = arg.split('=', 1);
    return name.length > 2 && option.startsWith(name);
  }
  if (option.length !== 2) return option !== '' && arg === option;
  return /^-[^-]/.test(arg) && arg.includes(option.charAt(1));
}

export function operands(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.filter(
    (arg, index) => index > end || arg === '-' || !arg.startsWith('-'),
  );
}

/** The paths that arguments may hold: `file`, `--file=file`, `-ffile`, `HEAD:file` and `@file`. */
export function possiblePaths(args: string[]): string[] {
  const attached = args.flatMap((arg) => [
    /^[\w-]+=@?(.+)/s.exec(arg)?.[1],
    /^-[a-eg-zA-Z\d]*f(.+)/s.exec(arg)?.[1],
    /^[^\s:]*:(?:\d:)?([^/\\].*)/s.exec(arg)?.[1],
    /^(?:-\w)?@(.+)/s.exec(arg)?.[1],
  ]);
  return [...operands(args), ...attached.filter((path) => path !== undefined)];
}

/** Splits `git -C dir status -s` into git's own options, the subcommand and its arguments. */
export function splitGit(args: string[]): {
  own: string[];
  subcommand: string;
  rest: string[];
} {
  let at = 0;
  for (let arg = args[0]; arg?.startsWith('-'); arg = args[at]) {
    at +=
      /^(-[cC]|--(git-dir|work-tree|namespace|config-env|attr-source))$/.test(
        arg,
      )
        ? 2
        : 1;
  }
  return {
    own: args.slice(0, at),
    subcommand: args[at] ?? '',
    rest: args.slice(at + 1),
  };
}
