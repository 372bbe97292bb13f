import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A private temp folder that is removed when the process exits. */
export function makeTempDir(purpose: string): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), `minicode-${purpose}-`)));
  process.once('exit', () => {
    try {
      rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
    } catch {
      // Another program holds a file open; the exit code matters more.
    }
  });
  return dir;
}
