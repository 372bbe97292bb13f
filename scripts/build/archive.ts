import { createWriteStream } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js';
import { create } from 'tar';
import { isProgram } from './folder.ts';

/** Archives what the folder's manifest lists, so never `data/`. The same files give the same bytes. */
export async function writeArchive(
  folder: string,
  format: 'zip' | 'tar.gz',
): Promise<string> {
  const { files } = await Bun.file(join(folder, 'manifest.json')).json();
  const paths = [...Object.keys(files), 'manifest.json']
    .sort()
    .map((path) => `${basename(folder)}/${path}`);
  const archive = `${folder}.${format}`;
  await (format === 'zip' ? writeZip : writeTar)(
    archive,
    dirname(folder),
    paths,
  );
  return archive;
}

function modeOf(path: string): number {
  return isProgram(path) ? 0o100755 : 0o100644;
}

async function writeTar(
  file: string,
  cwd: string,
  paths: string[],
): Promise<void> {
  await create(
    {
      file,
      cwd,
      gzip: true,
      portable: true,
      mtime: new Date(Date.UTC(2000, 0, 1)),
      filter(path, stat) {
        // The entry is then written with this mode.
        stat.mode = modeOf(path);
        return true;
      },
    },
    paths,
  );
}

async function writeZip(
  file: string,
  cwd: string,
  paths: string[],
): Promise<void> {
  const output = createWriteStream(file);
  const zip = new ZipWriter(Writable.toWeb(output), {
    // Zip stores local time, so this is the same in every time zone.
    lastModDate: new Date(2000, 0, 1),
    extendedTimestamp: false,
    useWebWorkers: false,
  });
  for (const path of paths) {
    const bytes = await Bun.file(join(cwd, path)).bytes();
    await zip.add(path, new Uint8ArrayReader(bytes), {
      unixMode: modeOf(path),
    });
  }
  await zip.close();
  await finished(output);
}
