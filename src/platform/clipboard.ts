import type { Environment } from './host.ts';
import { findProgram, type ProgramSearch } from './program.ts';

const TIME_LIMIT_MS = 5000;
const MAX_IMAGE_BYTES = 64 * 1024 * 1024;

/** The image on the clipboard, if there is one. Throws if there is no way to look. */
export async function readClipboardImage(
  where: ProgramSearch,
): Promise<Uint8Array | undefined> {
  if (process.platform !== 'linux')
    return Bun.Image.fromClipboard()?.png().bytes();
  const { WAYLAND_DISPLAY, DISPLAY } = where.env;
  const readers = installed(where, [
    WAYLAND_DISPLAY && ['wl-paste', '--type', 'image'],
    DISPLAY && ['xclip', '-selection', 'clipboard', '-t', 'image/png', '-o'],
  ]);
  if (readers.length === 0) {
    throw new Error(
      'Reading the clipboard needs a desktop with wl-paste or xclip. Drag the file here, or name it with @.',
    );
  }
  for (const argv of readers) {
    const child = Bun.spawn(argv, {
      env: where.env,
      stderr: 'ignore',
      timeout: TIME_LIMIT_MS,
      maxBuffer: MAX_IMAGE_BYTES,
    });
    const bytes = await new Response(child.stdout).arrayBuffer();
    const image = new Uint8Array(bytes);
    // xclip answers with text, whatever type was asked for. Text has no NUL.
    if ((await child.exited) === 0 && image.includes(0)) return image;
  }
  return undefined;
}

/** Resolves to false if no program of this machine took the text. */
export async function writeClipboard(
  text: string,
  where: ProgramSearch,
): Promise<boolean> {
  const bytes =
    process.platform === 'win32'
      ? Buffer.from(`\ufeff${text}`, 'utf16le')
      : Buffer.from(text);
  for (const argv of installed(where, writers(where.env))) {
    const child = Bun.spawn(argv, {
      // Without this, pbcopy takes its input for Mac Roman.
      env: { ...where.env, LC_CTYPE: 'UTF-8' },
      stdin: bytes,
      stdout: 'ignore',
      stderr: 'ignore',
      timeout: TIME_LIMIT_MS,
      windowsHide: true,
    });
    if ((await child.exited) === 0) return true;
  }
  return false;
}

type Candidate = string[] | false | '' | undefined;

function writers(env: Environment): Candidate[] {
  // Over SSH, the clipboard that matters is that of the user's own machine.
  const isLocal = !env.SSH_CONNECTION;
  return [
    isLocal && process.platform === 'darwin' && ['pbcopy'],
    isLocal && process.platform === 'win32' && ['clip'],
    env.WAYLAND_DISPLAY && ['wl-copy'],
    env.DISPLAY && ['xclip', '-selection', 'clipboard'],
    env.DISPLAY && ['xsel', '--clipboard', '--input'],
    env.TMUX && ['tmux', 'load-buffer', '-w', '-'],
  ];
}

function installed(where: ProgramSearch, candidates: Candidate[]): string[][] {
  return candidates.flatMap((candidate) => {
    const [name, ...args] = candidate || [];
    const program = name && findProgram(name, where);
    return program ? [[program, ...args]] : [];
  });
}
