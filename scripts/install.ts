/** Installs what a fresh clone lacks. Quiet and offline once all is there. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './root.ts';

function install(folder: string, options: string[] = []): void {
  const stamp = join(folder, 'node_modules', '.installed');
  const lock = Bun.hash(readFileSync(join(folder, 'bun.lock')));
  const wanted = `${lock} ${options.join(' ')}`;
  // An install for every platform also covers this one.
  if (existsSync(stamp) && readFileSync(stamp, 'utf8').startsWith(wanted))
    return;

  console.error(`Installing packages in ${folder}`);
  const { success, stderr } = Bun.spawnSync(
    [
      process.execPath,
      'install',
      '--frozen-lockfile',
      '--ignore-scripts',
      ...options,
    ],
    { cwd: folder },
  );
  if (!success) {
    console.error(stderr.toString());
    process.exit(1);
  }
  writeFileSync(stamp, wanted);
}

install(ROOT);
install(
  join(ROOT, 'vendor'),
  process.argv.includes('--all-platforms') ? ['--os=*', '--cpu=*'] : [],
);
