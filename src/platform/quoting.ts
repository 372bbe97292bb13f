import { win32 } from 'node:path';
import type { Launch } from './process.ts';
import { windowsVariable } from './program.ts';

/**
 * Windows runs a batch file, such as `npx.cmd`, through cmd, which would act on
 * `% & ^ "` in its arguments. So each travels in a variable, already quoted, and
 * cmd expands a variable only once. Any other launch comes back as it is.
 */
export function throughCmd(
  launch: Launch,
  platform: NodeJS.Platform = process.platform,
): Launch {
  const { argv, env } = launch;
  if (platform !== 'win32' || !/\.(cmd|bat)$/i.test(argv[0] ?? ''))
    return launch;
  if (argv.some((word) => /[\r\n]/.test(word)))
    throw new Error(`An argument of ${argv[0]} cannot hold a line break.`);
  const words = argv.map((word, at) => [`MINICODE_WORD_${at}`, quoted(word)]);
  const line = words.map(([name]) => `%${name}%`).join(' ');
  const windows = windowsVariable(env, 'SystemRoot') ?? 'C:\\Windows';
  return {
    ...launch,
    argv: [
      win32.join(windows, 'System32/cmd.exe'),
      `/d /v:off /s /c "${line}"`,
    ],
    env: { ...env, ...Object.fromEntries(words) },
    verbatim: true,
  };
}

/** A doubled quote is one quote to the program, and keeps cmd inside the quotes. */
function quoted(word: string): string {
  if (/^[\w./:@-]+$/.test(word)) return word;
  return `"${word.replace(/(\\+)(?="|$)/g, '$1$1').replaceAll('"', '""')}"`;
}

/** A word as the user would type it. Single quotes mean nothing to cmd. */
export function typedWord(word: string): string {
  if (process.platform === 'win32' && !process.env.MSYSTEM) return quoted(word);
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
