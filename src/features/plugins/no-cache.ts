import { dlopen } from 'bun:ffi';

const NAME = 'BUN_RUNTIME_TRANSPILER_CACHE_PATH';

/**
 * Bun would keep a copy of each large plugin in the home folder. It looks for
 * the switch in the C library's environment, which JavaScript does not write.
 */
export function disableTranspilerCache(): void {
  const name = Buffer.from(`${NAME}\0`);
  const off = Buffer.from('0\0');
  if (process.platform === 'win32') {
    dlopen('kernel32.dll', {
      SetEnvironmentVariableA: { args: ['ptr', 'ptr'] },
    }).symbols.SetEnvironmentVariableA(name, off);
    return;
  }
  // musl answers to glibc's name too.
  const libc =
    process.platform === 'darwin' ? 'libSystem.B.dylib' : 'libc.so.6';
  dlopen(libc, { setenv: { args: ['ptr', 'ptr', 'i32'] } }).symbols.setenv(
    name,
    off,
    0,
  );
}
