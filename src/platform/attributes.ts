/** A file's extended attributes, among which Linux keeps its access control list. */

/** Those that say nothing of the content, as a signature or a program's capabilities do. */
const KEPT =
  /^(user\.|system\.(posix_acl_access|nfs4_acl)$|security\.(selinux|SMACK64)$)/;
/** The kernel's limit for a value, and for the list of names. */
const MOST_BYTES = 1 << 16;

const SYMBOLS = {
  llistxattr: { args: ['ptr', 'ptr', 'usize'], returns: 'int' },
  lgetxattr: { args: ['ptr', 'ptr', 'ptr', 'usize'], returns: 'int' },
  lsetxattr: { args: ['ptr', 'ptr', 'ptr', 'usize', 'int'], returns: 'int' },
  lremovexattr: { args: ['ptr', 'ptr'], returns: 'int' },
} as const;

/**
 * Gives `to`, which is to replace `from`, the same attributes, and takes away a
 * list that it has inherited from its folder. False if one could not be set.
 */
export function copyAttributes(from: string, to: string): boolean {
  if (process.platform !== 'linux') return true;
  const { dlopen }: typeof import('bun:ffi') = require('bun:ffi');
  // The loader of musl answers to this name too.
  const library = dlopen('libc.so.6', SYMBOLS);
  using _ = { [Symbol.dispose]: () => library.close() };
  const libc = library.symbols;
  const [source, target] = [Buffer.from(`${from}\0`), Buffer.from(`${to}\0`)];
  const buffer = Buffer.allocUnsafe(MOST_BYTES);
  // Latin-1, so that a name in any encoding keeps its bytes.
  const namesOf = (path: Buffer): string[] =>
    buffer
      .toString(
        'latin1',
        0,
        Math.max(0, libc.llistxattr(path, buffer, MOST_BYTES)),
      )
      .split('\0')
      .filter((name) => KEPT.test(name));
  const read = (path: Buffer, name: Buffer): Buffer | undefined => {
    const size = libc.lgetxattr(path, name, buffer, MOST_BYTES);
    return size < 0 ? undefined : Buffer.from(buffer.subarray(0, size));
  };
  // The access list comes last, since it can take away the right to set the others.
  const names = [...new Set([...namesOf(source), ...namesOf(target)])]
    .sort()
    .reverse();
  return names.every((text) => {
    const name = Buffer.from(`${text}\0`, 'latin1');
    const wanted = read(source, name);
    if (!wanted) return libc.lremovexattr(target, name) === 0;
    if (read(target, name)?.equals(wanted)) return true;
    wanted.copy(buffer);
    return libc.lsetxattr(target, name, buffer, wanted.length, 0) === 0;
  });
}
