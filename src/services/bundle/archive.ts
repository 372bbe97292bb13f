import { createReadStream, readdirSync } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { createFile } from './files.ts';
import { isLitter, isPortablePath, MANIFEST } from './layout.ts';

/** Streams a zip or tar.gz into `folder`, and resolves to its green folder. */
export async function unpack(archive: string, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  try {
    const isZip = (await Bun.file(archive).slice(0, 2).text()) === 'PK';
    await (isZip ? unzip : untar)(archive, folder);
  } catch (error) {
    throw new Error(`Cannot unpack ${archive}: ${messageOf(error)}`);
  }
  const names = readdirSync(folder).filter(
    (name) => !isLitter(name, { isFolder: true }) && !isLitter(name),
  );
  if (names.includes(MANIFEST)) return folder;
  if (names[0] && names.length === 1) return join(folder, names[0]);
  throw new Error(`${archive} does not hold one green folder.`);
}

function isSafe(name: string): boolean {
  return isPortablePath(name.replace(/^\.\//, ''));
}

function refusal(name: string): Error {
  return new Error(`"${name}" is not a plain file inside the archive's folder`);
}

async function untar(archive: string, folder: string): Promise<void> {
  const { entries } = await import('tar');
  for await (const entry of entries(createReadStream(archive), {
    strict: true,
  })) {
    if (entry.type === 'Directory') continue;
    if (entry.type !== 'File' || !isSafe(entry.path)) throw refusal(entry.path);
    await createFile(
      join(folder, entry.path),
      entry.body,
      ((entry.mode ?? 0) & 0o100) !== 0,
    );
  }
}

async function unzip(archive: string, folder: string): Promise<void> {
  const { Reader, ZipReader } = await import('@zip.js/zip.js');
  await using file = await open(archive);
  const source = new Reader(undefined);
  source.size = (await file.stat()).size;
  source.readUint8Array = async (position, length) => {
    const { buffer, bytesRead } = await file.read(
      new Uint8Array(length),
      0,
      length,
      position,
    );
    return buffer.subarray(0, bytesRead);
  };
  for (const entry of await new ZipReader(source, {
    useWebWorkers: false,
  }).getEntries()) {
    if (entry.directory) continue;
    if (!isSafe(entry.filename)) throw refusal(entry.filename);
    const { readable, writable } = new TransformStream<
      Uint8Array,
      Uint8Array
    >();
    await Promise.all([
      entry.getData(writable),
      createFile(join(folder, entry.filename), readable, entry.executable),
    ]);
  }
}
