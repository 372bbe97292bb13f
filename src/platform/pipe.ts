import { dlopen } from 'bun:ffi';

const O_CLOEXEC = 0o2000000;

/** The loader of musl answers to this name too. */
const { pipe2 } = dlopen('libc.so.6', {
  pipe2: { args: ['ptr', 'int'], returns: 'int' },
}).symbols;

interface Pipe {
  read: number;
  write: number;
}

/**
 * A true pipe. What `Bun.spawn` calls a pipe is a socket, and Linux refuses
 * `echo failed > /dev/stderr` to a process that writes to one. This module
 * loads only on Linux.
 */
export function openPipe(): Pipe {
  const ends = new Int32Array(2);
  const status = pipe2(ends, O_CLOEXEC);
  const [read, write] = ends;
  if (status === 0 && read && write) return { read, write };
  throw new Error('Could not open a pipe: too many files are open.');
}
