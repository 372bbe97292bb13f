import { repositoryRoot } from '../../platform/find-file.ts';
import type { GrepInput } from './inputs.ts';

const MAX_COLUMNS = 500;

/** What counts as a match. */
export function matchArgs(input: GrepInput): string[] {
  if (input.pattern.includes('\0'))
    throw new Error('pattern cannot contain NUL.');
  return [
    `--regexp=${input.pattern}`,
    '--engine=auto',
    '--crlf',
    ...(input['-i'] ? ['--ignore-case'] : []),
    ...(input.multiline ? ['--multiline', '--multiline-dotall'] : []),
  ];
}

/** Which files are searched. */
export function walkArgs(input: GrepInput, folder: string): string[] {
  return [
    '--hidden',
    '--glob=!.git',
    '--no-ignore-global',
    // Inside a repository this would let in ignore files from above it.
    ...(repositoryRoot(folder) ? [] : ['--no-require-git']),
    ...(input.type ? [`--type=${input.type}`] : []),
  ];
}

/** How lines are printed: file after file, one record for each. */
export function lineArgs(input: GrepInput): string[] {
  return [
    '--threads=1',
    '--text',
    '--line-number',
    '--no-context-separator',
    `--max-columns=${MAX_COLUMNS}`,
    '--max-columns-preview',
    `--before-context=${input['-B'] ?? input['-C'] ?? 0}`,
    `--after-context=${input['-A'] ?? input['-C'] ?? 0}`,
  ];
}

/** ripgrep's own `--glob` would bring ignored files back in. */
export function globFilter(
  glob: string | undefined,
): (path: string) => boolean {
  if (!glob) return () => true;
  const negated = glob.startsWith('!');
  const body = glob.slice(negated ? 1 : 0);
  const anchored = body.replace(/^\.?\//, '').replace(/\/$/, '');
  const pattern = /\/./.test(body) ? anchored : `**/${anchored}`;
  // A folder's name stands for what is in it.
  const forms = [new Bun.Glob(pattern), new Bun.Glob(`${pattern}/**`)];
  const used = negated || !body.includes('*') ? forms : forms.slice(0, 1);
  return (path) => used.some((form) => form.match(path)) !== negated;
}
