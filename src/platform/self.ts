import { readFileSync } from 'node:fs';
import { basename } from 'node:path';

/** The running executable, or Bun when run from source. */
export function executablePath(): string {
  if (!startedByLoader()) return process.execPath;
  // The program is mapped lowest. `argv0` may be relative, or a link.
  const maps = readFileSync('/proc/self/maps', 'utf8');
  return maps.match(/ (\/.*)$/m)?.[1] ?? process.execPath;
}

/** What starts this executable again, the way that it was started. */
export function selfCommand(): [string, ...string[]] {
  return startedByLoader()
    ? [process.execPath, executablePath()]
    : [process.execPath];
}

/** As in `/lib64/ld-linux-x86-64.so.2 ./minicode`, which needs no run bit. */
function startedByLoader(): boolean {
  return /^(ld-.*\.so|libc\.so)[.\d]*$/.test(basename(process.execPath));
}
