import { basename, join } from 'node:path';
import { writeArchive } from './archive.ts';
import type { Files } from './config.ts';
import { compileExecutable, type Executable } from './executable.ts';
import { assembleFolder } from './folder.ts';
import type { Target } from './targets.ts';

/** A folder and an archive for each target and for all together, with checksums. */
export async function buildRelease(
  targets: Target[],
  dist: string,
  config: Files,
): Promise<void> {
  const sums: string[] = [];
  const publish = async (name: string, parts: Executable[]): Promise<void> => {
    const folder = join(dist, `minicode-${name}`);
    await assembleFolder(parts, folder, config);
    const archive = await writeArchive(
      folder,
      /^(windows|all)/.test(name) ? 'zip' : 'tar.gz',
    );
    const hash = Bun.SHA256.hash(await Bun.file(archive).bytes(), 'hex');
    sums.push(`${hash}  ${basename(archive)}\n`);
    console.log(archive);
  };

  const executables: Executable[] = [];
  for (const target of targets) {
    const executable = await compileExecutable(target);
    executables.push(executable);
    await publish(target.name, [executable]);
  }
  if (executables.length > 1) await publish('all', executables);
  await Bun.write(join(dist, 'SHA256SUMS'), sums.join(''));
}
