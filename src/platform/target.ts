import { readFileSync } from 'node:fs';

/** This machine's name among the build targets, such as `linux-x64-musl`. */
export function runningTarget(): string {
  const os = process.platform === 'win32' ? 'windows' : process.platform;
  const musl =
    os === 'linux' &&
    readFileSync('/proc/self/maps', 'utf8').includes('/ld-musl-');
  return `${os}-${process.arch}${musl ? '-musl' : ''}`;
}
