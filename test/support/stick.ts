import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { executable, greenFolder } from './minicode.ts';
import { tempDir } from './temp.ts';

export const canMount =
  process.platform === 'linux' &&
  Bun.which('mkfs.exfat') &&
  existsSync('/dev/fuse') &&
  Bun.spawnSync(['losetup', '--find']).success;

/**
 * Runs a shell script in which `m` is minicode, with its data on an exFAT stick
 * at `$STICK`. With `green`, the stick is its green folder.
 */
export async function onStick(
  box,
  script,
  { image = join(tempDir(), 'image'), green = false } = {},
) {
  const stick = tempDir();
  // The launcher's variable spares each test a copy of the executable.
  const place = green
    ? `cp ${greenFolder()}/manifest.json ${stick}; export MINICODE_HOME= MINICODE_ROOT=${stick}`
    : `export MINICODE_HOME=${stick}`;
  const mount = `[ -f ${image} ] || { truncate -s 16M ${image}; mkfs.exfat ${image} >/dev/null; }
    mount -t exfat-fuse -o loop ${image} ${stick} >/dev/null; trap 'umount -l ${stick}' EXIT
    STICK=${stick}; ${place}; m() { ${executable()} "$@"; }`;
  const { stdout } = await box.run(['-m', 'sh', '-c', `${mount}\n${script}`], {
    executable: Bun.which('unshare'),
    env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin' },
  });
  return stdout;
}
