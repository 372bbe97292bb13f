const O_CLOEXEC = 0o2000000;

interface Pipe {
  read: number;
  write: number;
}

/**
 * A true pipe, on Linux. What `Bun.spawn` calls a pipe is a socket, and Linux
 * refuses `echo failed > /dev/stderr` to a process that writes to one.
 */
export function openPipe(): Pipe {
  const { dlopen }: typeof import('bun:ffi') = require('bun:ffi');
  // The loader of musl answers to this name too.
  const libc = dlopen('libc.so.6', {
    pipe2: { args: ['ptr', 'int'], returns: 'int' },
  });
  const ends = new Int32Array(2);
  const status = libc.symbols.pipe2(ends, O_CLOEXEC);
  libc.close();
  const [read, write] = ends;
  if (status === 0 && read && write) return { read, write };
  throw new Error('Could not open a pipe: too many files are open.');
}
