import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, sep } from 'node:path';
import { isFolder } from '../../../platform/find-file.ts';

const MAX_LINKS = 40;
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
export function physicalPath(folder: string, path: string): string {
  const whole = isAbsolute(path) ? path : folder + sep + path;
  let current = parse(whole).root;
  const pending = whole.slice(current.length).split(SEPARATOR).reverse();
  if (pending.length > 1000) throw new RangeError('path too deep');
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    const next = name === '..' ? dirname(current) : join(current, name);
    const target = links < MAX_LINKS ? linkTarget(next) : undefined;
    if (target === undefined) {
      current = next;
      continue;
    }
    links++;
    const { root } = parse(target);
    current = root || current;
    pending.push(...target.slice(root.length).split(SEPARATOR).reverse());
  }
  return current;
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
      ? readlinkSync(path)
      : undefined;
  } catch {
    return undefined;
  }
}

export function isInBareRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return false;
  const head = join(folder, 'HEAD');
  if (existsSync(head) && !isFolder(head)) return true;
  return dirname(folder) !== folder && isInBareRepository(dirname(folder));
}
