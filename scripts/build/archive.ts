import { createWriteStream } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { create } from 'tar';
import { ZipFile } from 'yazl';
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
  const zip = new ZipFile();
  // Zip stores local time, so this is the same in every time zone.
  const mtime = new Date(2000, 0, 1);
  for (const path of paths) {
    zip.addFile(join(cwd, path), path, {
      mtime,
      mode: modeOf(path),
      forceDosTimestamp: true,
    });
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(file));
}
