import { resolve } from 'node:path';
import { messageOf } from '../../src/platform/errors.ts';
import { makeTempDir } from '../../src/platform/temp.ts';
import { buildHostFolder } from '../build/folder.ts';
import { canIsolate, isIsolated, rerunIsolated } from './loopback.ts';

/** The executable that MINICODE_EXECUTABLE names, or a fresh build. */
export async function compiled(): Promise<string> {
  const given = process.env.MINICODE_EXECUTABLE;
  return given ? resolve(given) : buildHostFolder(makeTempDir('build'));
}

/**
 * Calls `job` with a compiled minicode, cut off from the network where the
 * system allows. The build comes first, as it may have to download.
 */
export async function withCompiledOffline(
  job: (executable: string) => Promise<number>,
): Promise<number> {
  const executable = await compiled();
  if (isIsolated() || !canIsolate()) return job(executable);
  return rerunIsolated({ MINICODE_EXECUTABLE: executable });
}

/** Exits with the code that `main` gives, or with 2 and its error's message. */
export async function runScript(main: () => Promise<number>): Promise<void> {
  try {
    process.exitCode = await main();
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = 2;
  }
}

/** The items that `names` asks for; all of them if it is empty. */
export function pickByName<Item extends { name: string }>(
  items: readonly Item[],
  names: readonly string[],
): readonly Item[] {
  if (names.length === 0) return items;
  return names.map((name) => {
    const item = items.find((one) => one.name === name);
    if (item) return item;
    const known = items.map((one) => one.name).join(', ');
    throw new Error(`Unknown name "${name}". Choose from: ${known}.`);
  });
}
