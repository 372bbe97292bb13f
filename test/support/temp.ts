import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Writes `files` (relative path to content) under `dir`. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  return dir;
}

/** A new folder holding `files`. It is removed when the test run ends. */
export function tempDir(files = {}) {
  const parent = process.env.TEST_TEMP ?? tmpdir();
  return writeFiles(realpathSync(mkdtempSync(join(parent, 't-'))), files);
}
