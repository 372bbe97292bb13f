const MAX_BYTES = 135_000_000;

/** The machine codes of ELF, Mach-O and PE. */
const CPUS: Record<number, string> = {
  62: 'x64',
  183: 'arm64',
  16777223: 'x64',
  16777228: 'arm64',
  34404: 'x64',
  43620: 'arm64',
};

/** Bun does not check that a runtime matches `--target`, so this does. */
export async function checkProgram(
  path: string,
  target: string,
): Promise<void> {
  const file = Bun.file(path);
  if (file.size > MAX_BYTES) {
    throw new Error(`${path} has ${file.size} bytes; the limit is 135 MB.`);
  }
  const actual = targetOf(Buffer.from(await file.slice(0, 4096).bytes()));
  if (actual !== target) {
    throw new Error(`${path} is for ${actual}, not for ${target}.`);
  }
}

function targetOf(header: Buffer): string {
  const magic = header.toString('latin1', 0, 4);
  if (magic === '\x7fELF') {
    const libc = header.includes('ld-musl') ? '-musl' : '';
    return `linux-${CPUS[header.readUInt16LE(18)]}${libc}`;
  }
  if (magic === '\xcf\xfa\xed\xfe') {
    return `darwin-${CPUS[header.readUInt32LE(4)]}`;
  }
  if (magic.startsWith('MZ')) {
    return `windows-${CPUS[header.readUInt16LE(header.readUInt32LE(0x3c) + 4)]}`;
  }
  return 'no known system';
}
