import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { runningTarget } from '../../platform/target.ts';
import { makeTempDir } from '../../platform/temp.ts';
import { runnable, serverEnvironment } from '../llm/local/program.ts';
import type { Addition } from './additions.ts';

const START_LIMIT_MS = 30_000;

/**
 * Starts the llama-server that was packed for this machine, since an installed
 * one loses its libraries when it is moved. Resolves to notes for the packer.
 */
export async function tryLlama(
  folder: string,
  files: Addition[],
): Promise<string[]> {
  const name = `llama-server${process.platform === 'win32' ? '.exe' : ''}`;
  const server = files.find(
    ({ path }) => path === `vendor/llama.cpp/${runningTarget()}/${name}`,
  );
  if (!server || !('source' in server)) return [];
  const failure = await whyNotStarting(join(folder, server.path));
  if (!failure) return [];
  // It may be meant for other machines, such as those with a graphics card.
  if (await whyNotStarting(server.source))
    return [`${server.source} does not start on this machine: ${failure}`];
  throw new UsageError(
    `Nothing was packed: ${name} needs files from outside ${dirname(server.source)}. Name a folder that has its libraries beside it, as llama.cpp's release archives do.\n${failure}`,
  );
}

async function whyNotStarting(path: string): Promise<string | undefined> {
  const scratch = makeTempDir('llama');
  try {
    const program = await runnable({ path, shipped: true }, scratch);
    const child = Bun.spawn([program.path, '--version'], {
      cwd: scratch,
      env: serverEnvironment(program, {}, scratch),
      stdout: 'ignore',
      stderr: 'pipe',
      timeout: START_LIMIT_MS,
    });
    const [output, code] = await Promise.all([
      child.stderr.text(),
      child.exited,
    ]);
    return code === 0 ? undefined : output.trim() || `exit code ${code}`;
  } catch (error) {
    return messageOf(error);
  }
}
