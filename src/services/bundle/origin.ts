import { join } from 'node:path';
import { version } from '../../../package.json';
import { UsageError } from '../../platform/errors.ts';
import type { Folders } from '../../platform/folders.ts';
import { runningTarget } from '../../platform/target.ts';
import type { Addition } from './additions.ts';
import { listContents } from './files.ts';
import { isTeamPath } from './layout.ts';
import { type Manifest, releasedFiles } from './manifest.ts';
import { readRecords } from './records.ts';
import { findings, verifyFolder } from './verify.ts';

/** What a new folder inherits from the running minicode. */
export interface Inherited {
  release: Pick<Manifest, 'version' | 'targets' | 'pack' | 'released'>;
  files: Addition[];
  signed: boolean;
  notes: string[];
}

export async function readOrigin({
  green,
  installDir,
}: Folders): Promise<Inherited> {
  if (!green) return loneExecutable();
  const records = await readRecords(installDir);
  const verdict = await verifyFolder(installDir, records);
  // A new manifest would make damage look intact.
  const changed = verdict.changed.filter((path) => !isTeamPath(path));
  const missing = verdict.missing.filter((path) => !isTeamPath(path));
  const faults =
    records.key && !verdict.ok
      ? findings(verdict)
      : findings({ ...verdict, changed, missing, added: [] });
  if (faults.length > 0)
    throw new Error(
      [
        `Nothing was packed, because ${installDir} is not intact:`,
        ...faults,
      ].join('\n  '),
    );
  const strays = new Set(verdict.added.filter((path) => !isTeamPath(path)));
  const paths = [...(await listContents(installDir)).keys()].filter(
    (path) => !strays.has(path),
  );
  const { manifest } = records;
  return {
    release: {
      version: manifest.version,
      targets: manifest.targets,
      pack: manifest.pack,
      released: releasedFiles(manifest),
    },
    files: paths.map((path) => ({ path, source: join(installDir, path) })),
    signed: records.key !== undefined,
    notes: [...strays].map(
      (path) => `Left out ${path}, which is no part of minicode.`,
    ),
  };
}

function loneExecutable(): Inherited {
  if (!Bun.isStandaloneExecutable)
    throw new UsageError(
      'Packing needs a compiled minicode. Make one with "bun run compile:green:host".',
    );
  return {
    release: { version, targets: [runningTarget()], released: {} },
    files: [
      {
        path: process.platform === 'win32' ? 'minicode.exe' : 'minicode',
        source: process.execPath,
      },
    ],
    signed: false,
    notes: [
      'Packed from the executable alone: the folder has no launcher, vendor/ or third-party notices.',
    ],
  };
}
