import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from './errors.ts';

/** A private temp folder that is removed when the process exits. */
export function makeTempDir(purpose: string): string {
  const dir = create(`minicode-${purpose}-`);
  process.once('exit', () => {
    try {
      rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
    } catch {
      // Another program holds a file open; the exit code matters more.
    }
  });
  return dir;
}

function create(prefix: string): string {
  try {
    return realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  } catch (error) {
    const variable = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
    throw new Error(
      `Cannot make a temporary folder in ${tmpdir()}. Set ${variable} to a folder that can be written. (${messageOf(error)})`,
    );
  }
}
