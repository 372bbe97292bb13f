import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { startProcess } from '../../platform/process.ts';
import { makeTempDir } from '../../platform/temp.ts';
import {
  runnable,
  SERVER_NAME,
  serverEnvironment,
  shippedServer,
} from '../llm/local/program.ts';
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
  const shipped = shippedServer();
  const server = files.find(({ path }) => path === shipped);
  if (!server || !('source' in server)) return [];
  const failure = await whyNotStarting(join(folder, server.path));
  if (!failure) return [];
  // It may be meant for other machines, such as those with a graphics card.
  if (await whyNotStarting(server.source))
    return [`${server.source} does not start on this machine: ${failure}`];
  throw new UsageError(
    `Nothing was packed: ${SERVER_NAME} needs files from outside ${dirname(server.source)}. Name a folder that has its libraries beside it, as llama.cpp's release archives do.\n${failure}`,
  );
}

async function whyNotStarting(path: string): Promise<string | undefined> {
  const scratch = makeTempDir('llama');
  try {
    const program = await runnable({ path, shipped: true }, scratch);
    const chunks: Uint8Array[] = [];
    const child = startProcess(
      {
        argv: [program.path, '--version'],
        cwd: scratch,
        env: serverEnvironment(program, {}, scratch),
      },
      (chunk) => chunks.push(chunk),
    );
    // The whole tree: it may be a script that starts the real one.
    process.prependListener('exit', child.killNow);
    const limit = AbortSignal.timeout(START_LIMIT_MS);
    limit.addEventListener('abort', child.killNow);
    const { code } = await child.exited;
    if (limit.aborted) return `no answer in ${START_LIMIT_MS / 1000} s`;
    if (code === 0) return undefined;
    return Buffer.concat(chunks).toString().trim() || `exit code ${code}`;
  } catch (error) {
    return messageOf(error);
  }
}
