import { createReadStream } from 'node:fs';
import { mkdir, open, readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isLitter, isPrivate, isProgramPath, RECORDS } from './layout.ts';

const CHUNK_BYTES = 1024 * 1024;

/**
 * The sorted paths in a green folder, without data, records and litter. Each
 * says whether it is a plain file: links are never followed.
 */
export async function listContents(
  folder: string,
): Promise<Map<string, boolean>> {
  const found: [string, boolean][] = [];
  const walk = async (prefix: string): Promise<void> => {
    for (const entry of await readdir(resolve(folder, prefix), {
      withFileTypes: true,
    })) {
      const path = prefix + entry.name;
      if (
        isPrivate(path) ||
        RECORDS.includes(path) ||
        isLitter(path, { isFolder: entry.isDirectory() })
      )
        continue;
      if (entry.isDirectory()) await walk(`${path}/`);
      else found.push([path, entry.isFile()]);
    }
  };
  await walk('');
  return new Map(found.sort(([a], [b]) => (a < b ? -1 : 1)));
}

function chunksOf(path: string): AsyncIterable<Uint8Array> {
  return createReadStream(path, { highWaterMark: CHUNK_BYTES });
}

export async function hashFile(path: string): Promise<string> {
  const hasher = new Bun.CryptoHasher('sha256');
  for await (const chunk of chunksOf(path)) hasher.update(chunk);
  return hasher.digest('hex');
}

/** Makes a new file, flushed since sticks get pulled, and resolves to its hash. */
export async function createFile(
  path: string,
  content: string | AsyncIterable<Uint8Array>,
  executable = false,
): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  const hasher = new Bun.CryptoHasher('sha256');
  await using file = await open(path, 'wx', executable ? 0o755 : 0o644);
  for await (const chunk of typeof content === 'string'
    ? [Buffer.from(content)]
    : content) {
    hasher.update(chunk);
    for (let done = 0; done < chunk.length; )
      done += (await file.write(chunk, done)).bytesWritten;
  }
  await file.sync();
  return hasher.digest('hex');
}

/** Copies to `path` in `folder`, and resolves to the hash of what it wrote. */
export async function copyInto(
  folder: string,
  path: string,
  source: string,
): Promise<string> {
  const executable =
    isProgramPath(path) || ((await stat(source)).mode & 0o100) !== 0;
  return createFile(join(folder, path), chunksOf(source), executable);
}
