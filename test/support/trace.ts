import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './temp.ts';

const MAKES =
  /^(creat|mkdir|rename|link|symlink|mknod|truncate)|^open.*O_(CREAT|WRONLY|RDWR)/;

/** Follows a process tree with strace, which ends only when all of it has. */
export function tracer() {
  const folder = tempDir();
  const calls = () =>
    readdirSync(folder)
      .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'))
      .filter(Boolean);
  return {
    argv: [
      ...[Bun.which('strace'), '-ff', '-y', '-o', join(folder, 'call')],
      ...['-e', 'trace=%file,connect,sendto,sendmsg,sendmmsg'],
    ],
    /** The absolute paths of successful calls that make or change a file. */
    written: () =>
      calls()
        .filter((call) => MAKES.test(call) && !call.includes(' = -1 '))
        .flatMap((call) => [...call.matchAll(/"(\/[^"]*)"|= \d+<(\/[^>]*)>/g)])
        .map((match) => match[1] ?? match[2]),
    /** Every address that was connected or sent to, a resolver's included. */
    addresses: () => [
      ...new Set(
        calls()
          .filter((call) => /^(connect|send)/.test(call))
          .flatMap((call) => call.match(/(?<=\{sa_family=)[^}]*/g) ?? []),
      ),
    ],
  };
}
