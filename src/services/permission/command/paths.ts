import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { isFolder } from '../../../platform/find-file.ts';
import { realPath, withDrive } from '../../../platform/paths.ts';

const MAX_DEPTH = 1000;
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

export function isHarmlessDevice(path: string): boolean {
  return /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[012])$/.test(path);
}

export function isDisk(path: string): boolean {
  return /^\/dev\/((sd|hd|vd|xvd)[a-z]|(nvme|mmcblk|r?disk|md|dm-)\d|mapper\/|disk\/|root$)/.test(
    path,
  );
}

/** The file that the system would open, even if it is not there yet. `link/..` is the target's parent. */
export function physicalPath(folder: string, given: string): string {
  const path = withDrive(given);
  const whole = isAbsolute(path) ? path : folder + sep + path;
  if (whole.split(SEPARATOR).length > MAX_DEPTH)
    throw new RangeError('path too deep');
  return realPath(whole);
}

export function isInBareRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return false;
  const head = join(folder, 'HEAD');
  if (existsSync(head) && !isFolder(head)) return true;
  return dirname(folder) !== folder && isInBareRepository(dirname(folder));
}
