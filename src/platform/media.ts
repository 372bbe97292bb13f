import { existsSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { ancestors, isInside, realPath } from './paths.ts';

/** Linux's numbers for FAT, exFAT, NTFS (two), FUSE, SMB (two), 9P and VirtualBox. */
const WITHOUT_MODES = [
  0x4d44, 0x2011bab0, 0x5346544e, 0x7366746e, 0x65735546, 0xff534d42,
  0xfe534d42, 0x01021997, 0x786f4256,
];

/**
 * Whether a file's mode is no protection in `folder`: the disk can be carried
 * off, or keeps no modes. The folder need not exist yet.
 */
export function isCarried(folder: string): boolean {
  const path = realPath(folder);
  if (process.platform === 'darwin') return path.startsWith('/Volumes/');
  // Elsewhere on Windows, a folder is by default open to every user.
  if (process.platform === 'win32')
    return ![homedir(), tmpdir()].some((own) => isInside(realPath(own), path));
  const existing = ancestors(path).find(existsSync) ?? '/';
  return (
    WITHOUT_MODES.includes(statfsSync(existing).type >>> 0) ||
    isRemovable(existing)
  );
}

function isRemovable(path: string): boolean {
  if (/^(\/run)?\/media\//.test(path)) return true;
  const { dev } = statSync(path);
  // A computer that has started from a stick or a card has no safer place.
  if (dev === statSync('/').dev) return false;
  const major = (dev >> 8) & 0xfff;
  const minor = (dev & 0xff) | ((dev >> 12) & 0xfff00);
  const device = realPath(`/sys/dev/block/${major}:${minor}`);
  return (
    /\/usb\d/.test(device) ||
    [`${device}/removable`, `${device}/../removable`].some(
      (flag) => existsSync(flag) && readFileSync(flag, 'utf8').trim() === '1',
    )
  );
}
