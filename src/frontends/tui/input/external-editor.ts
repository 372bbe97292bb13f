import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '../../../platform/host.ts';
import { windowsVariable } from '../../../platform/program.ts';
import { makeTempDir } from '../../../platform/temp.ts';

/** Opens `text` in the user's own editor, and resolves to what was saved. */
export async function editText(
  text: string,
  env: Environment,
): Promise<string> {
  const folder = makeTempDir('draft');
  const path = join(folder, 'prompt.md');
  try {
    await Bun.write(path, text);
    const { editor, code } = await runEditor(path, env);
    if (code !== 0)
      throw new Error(
        `${editor} ended with code ${code}. The draft is unchanged.`,
      );
    return (await Bun.file(path).text()).trimEnd();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Resolves when the user's editor has closed `path`. */
export async function runEditor(
  path: string,
  env: Environment,
): Promise<{ editor: string; code: number }> {
  const windows = process.platform === 'win32';
  const editor = env.VISUAL || env.EDITOR || (windows ? 'notepad' : 'vi');
  const system = windowsVariable(env, 'SystemRoot') ?? 'C:\\Windows';
  const cmd = join(system, 'System32', 'cmd.exe');
  // The setting is a command line, such as `code --wait`.
  const argv = windows
    ? [cmd, '/d', '/s', '/c', `"${editor} "${path}""`]
    : ['/bin/sh', '-c', `${editor} "$1"`, 'sh', path];
  const code = await Bun.spawn(argv, {
    // Not the project, where cmd would look for the program first.
    cwd: dirname(path),
    env,
    stdio: ['inherit', 'inherit', 'inherit'],
    windowsVerbatimArguments: true,
  }).exited;
  return { editor, code };
}
