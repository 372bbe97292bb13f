import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assert, type Check } from './check.ts';

const LC_CODE_SIGNATURE = 0x1d;
const SIGNATURE_MAGIC = 0xfade0cc0;
const HEADER_BYTES = 32;
const SHA256 = 2;

function signatureOffset(file: Buffer): number {
  let command = HEADER_BYTES;
  for (let left = file.readUInt32LE(16); left > 0; left--) {
    if (file.readUInt32LE(command) === LC_CODE_SIGNATURE) {
      return file.readUInt32LE(command + 8);
    }
    command += file.readUInt32LE(command + 4);
  }
  throw new Error('it is not signed');
}

/** Hashes each page of a Mach-O file, as macOS does before it runs one. */
function verifySignature(file: Buffer): void {
  const signature = file.subarray(signatureOffset(file));
  assert(signature.readUInt32BE(0) === SIGNATURE_MAGIC, 'a broken signature');
  const directory = signature.subarray(signature.readUInt32BE(16));
  const hashes = directory.subarray(directory.readUInt32BE(16));
  const code = file.subarray(0, directory.readUInt32BE(32));
  assert(code.length === signatureOffset(file), 'part of it is not signed');
  assert(directory[37] === SHA256, 'the hashes are not SHA-256');
  const size = 2 ** directory.readUInt8(39);
  for (let page = 0; page * size < code.length; page++) {
    const hash = Bun.SHA256.hash(
      code.subarray(page * size, (page + 1) * size),
      'hex',
    );
    const signed = hashes.toString('hex', page * 32, (page + 1) * 32);
    assert(hash === signed, `page ${page} differs from its signature`);
  }
}

export function macosChecks(): Check[] {
  return ['darwin-arm64', 'darwin-x64'].map((target) => ({
    name: `${target}: the signature matches every page (not run)`,
    async run(lab) {
      verifySignature(readFileSync(join(await lab.build(target), 'minicode')));
    },
  }));
}
