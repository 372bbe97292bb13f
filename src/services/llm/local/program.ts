import { existsSync, rmSync } from 'node:fs';
import { chmod, cp } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { UsageError } from '../../../platform/errors.ts';
import type { Environment } from '../../../platform/host.ts';
import { removeIfKilled } from '../../../platform/if-killed.ts';
import {
  findProgram,
  isProgram,
  type ProgramSearch,
} from '../../../platform/program.ts';
import { runningTarget } from '../../../platform/target.ts';
import { makeTempDir } from '../../../platform/temp.ts';

export interface ServerProgram {
  path: string;
  /** Whether it is in the green folder, with its libraries beside it. */
  shipped: boolean;
}

/** The other LLAMA_ variables could turn on downloads, logs or server tools. */
const TUNING =
  /^LLAMA_ARG_(N_GPU_LAYERS|THREADS|DEVICE|FLASH_ATTN|CACHE_TYPE_[KV])$/;

export const SERVER_NAME = `llama-server${process.platform === 'win32' ? '.exe' : ''}`;

/** Where a green folder keeps the server for this machine, with slashes. */
export function shippedServer(): string {
  return `vendor/llama.cpp/${runningTarget()}/${SERVER_NAME}`;
}

export function findServer(
  installDir: string,
  search: ProgramSearch,
): ServerProgram {
  const shipped = join(installDir, shippedServer());
  if (existsSync(shipped)) return { path: shipped, shipped: true };
  const path = findProgram(SERVER_NAME, search);
  if (path) return { path, shipped: false };
  throw new UsageError(
    `models/ holds a model, but there is no llama-server to run it. Put llama.cpp's at ${shipped}, with its libraries beside it, or on PATH. For another model, run "minicode setup".`,
  );
}

/** A noexec mount refuses libraries too, so the whole folder is copied. */
export async function runnable(
  program: ServerProgram,
  scratch: string,
): Promise<ServerProgram> {
  if (isProgram(program.path)) return program;
  const folder = join(scratch, 'llama.cpp');
  await cp(dirname(program.path), folder, {
    recursive: true,
    dereference: true,
  });
  const path = join(folder, basename(program.path));
  await Promise.all([chmod(folder, 0o700), chmod(path, 0o700)]);
  if (isProgram(path)) return { ...program, path };
  throw new Error(
    `Programs can run neither in ${dirname(program.path)} nor in ${dirname(scratch)}. Set TMPDIR to a folder where they can.`,
  );
}

/** Caches, such as a graphics driver's, go to `scratch`. */
export function serverEnvironment(
  { path, shipped }: ServerProgram,
  env: Environment,
  scratch: string,
): Environment {
  const kept = Object.entries(env).filter(
    ([name]) => !/^LLAMA_/i.test(name) || TUNING.test(name),
  );
  const libraries = [dirname(path), env.LD_LIBRARY_PATH].filter(Boolean);
  return {
    ...Object.fromEntries(kept),
    ...(shipped && { LD_LIBRARY_PATH: libraries.join(delimiter) }),
    LLAMA_CACHE: scratch,
    XDG_CACHE_HOME: scratch,
    CUDA_CACHE_PATH: scratch,
  };
}

/** A private temp folder, through which files pass to and from the server. */
export class ExchangeFolder {
  readonly path = makeTempDir('state');

  constructor() {
    // The second is the lock that marks a temp folder as in use.
    removeIfKilled(this.path, `${this.path}.owner`);
  }

  pathOf(name: string): string {
    return join(this.path, name);
  }

  /** Resolves to the file's path. */
  async write(name: string, text: string): Promise<string> {
    await Bun.write(this.pathOf(name), text);
    return this.pathOf(name);
  }

  remove(name: string): void {
    rmSync(this.pathOf(name), { force: true });
  }
}
