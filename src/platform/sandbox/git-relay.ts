/**
 * Lets git, and nothing else, write to the repository.
 *
 * Commands see the repository read-only, and find a script called `git` first on
 * their PATH. For a subcommand that may write, that script runs `callGit`, which
 * asks minicode to start `runGit` in the container where the repository is
 * writable. `callGit` hands it its arguments, environment and three standard
 * descriptors over a Unix socket, so the real git behaves as if it had been
 * called directly.
 */
import { ptr } from 'bun:ffi';
import {
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { helperArgv } from './backends.ts';
import { Kernel, O_PATH_CLOEXEC, unixAddress } from './kernel.ts';
import { encode } from './messages.ts';
import { FAMILY } from './seccomp.ts';

const READERS = `status log diff show rev-parse rev-list ls-files ls-tree cat-file
  blame grep describe show-ref for-each-ref merge-base check-ignore shortlog
  version --version`;
const STREAM_CLOEXEC = 0x8_0001;
const [SOL_SOCKET, SCM_RIGHTS, MSG_CMSG_CLOEXEC] = [1, 1, 0x4000_0000];
/** The length of a `struct cmsghdr` with three descriptors. */
const RIGHTS_BYTES = 28;

interface CallSettings {
  bridge: string;
  temp: string;
}

interface Invocation {
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** What minicode answers when git has ended. */
export interface GitResult {
  code: number;
  /** For stderr. */
  message: string;
}

/** Writes the script into `folder`. Repositories in the temp folder need no relay. */
export function writeGitScript(
  folder: string,
  git: string,
  settings: CallSettings,
): void {
  const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
  const direct = `exec ${quote(git)} "$@"`;
  const script = `#!/bin/sh
case $1 in ${READERS.split(/\s+/).join('|')}) ${direct};; esac
case $PWD/ in ${quote(settings.temp)}/*) ${direct};; esac
exec ${helperArgv('call-git', settings).map(quote).join(' ')} "$@"
`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 });
}

export async function callGit(
  { bridge, temp }: CallSettings,
  args: string[],
): Promise<number> {
  const kernel = new Kernel();
  const socket = join(temp, `.git-${crypto.randomUUID()}`);
  const listener = openSocket(kernel, 'bind', socket);
  kernel.must('listen', listener, 1);
  const minicode = openSocket(kernel, 'connect', bridge);
  writeFileSync(minicode, encode({ type: 'git', socket }));
  const READABLE = 1;
  const waiting = Int32Array.of(listener, READABLE, minicode, READABLE);
  while (kernel.call('ppoll', waiting, 2) <= 0);
  rmSync(socket);
  // If minicode answers first, the other container did not start.
  if (waiting[1] !== READABLE) {
    const runner = kernel.must('accept4', listener, 0, 0, 0);
    const rights = Int32Array.of(
      RIGHTS_BYTES,
      0,
      SOL_SOCKET,
      SCM_RIGHTS,
      0,
      1,
      2,
      0,
    );
    passRights(kernel, 'sendmsg', runner, rights, 0);
    const invocation = { args, cwd: process.cwd(), env: { ...process.env } };
    writeFileSync(runner, JSON.stringify(invocation));
    closeSync(runner);
  }
  const { code, message }: GitResult = JSON.parse(
    readFileSync(minicode, 'utf8'),
  );
  if (message) console.error(message);
  return code;
}

export async function runGit({
  socket,
  git,
}: {
  socket: string;
  git: string;
}): Promise<number> {
  const kernel = new Kernel();
  const caller = openSocket(kernel, 'connect', socket);
  const rights = new Int32Array(8);
  passRights(kernel, 'recvmsg', caller, rights, MSG_CMSG_CLOEXEC);
  const [length, , , , stdin = 0, stdout = 1, stderr = 2] = rights;
  if (length !== RIGHTS_BYTES) throw new Error('git got no input and output');
  const { args, cwd, env }: Invocation = JSON.parse(
    readFileSync(caller, 'utf8'),
  );
  // Git puts its own folder first on PATH, so its hooks do not find the script.
  return Bun.spawn([git, ...args], { cwd, env, stdio: [stdin, stdout, stderr] })
    .exited;
}

/** Goes through the folder's descriptor, since an address holds only 107 bytes. */
function openSocket(
  kernel: Kernel,
  call: 'bind' | 'connect',
  path: string,
): number {
  const folder = openSync(dirname(path), O_PATH_CLOEXEC);
  const address = unixAddress(`/proc/self/fd/${folder}/${basename(path)}`);
  const socket = kernel.must('socket', FAMILY.unix, STREAM_CLOEXEC, 0);
  kernel.must(call, socket, address, address.length);
  closeSync(folder);
  return socket;
}

/** Sends or receives one byte, with `rights` as its control message. */
function passRights(
  kernel: Kernel,
  call: 'sendmsg' | 'recvmsg',
  socket: number,
  rights: Int32Array,
  flags: number,
): void {
  // One buffer holds the `msghdr`, then its `iovec`, then the byte.
  const message = new BigUint64Array(10);
  const at = ptr(message);
  const fields = [
    0,
    0,
    at + 56,
    1,
    ptr(rights),
    rights.byteLength,
    0,
    at + 72,
    1,
  ];
  message.set(fields.map(BigInt));
  kernel.must(call, socket, message, flags);
}
