import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { makeTempDir } from './temp.ts';

/** The executable's files never change, so all sessions share one copy. */
const extracted = new Map<string, string>();

/** A path inside the executable, which only this process can read. */
export function embeddedPath(name: string): string {
  return join(import.meta.dir, 'embedded', name);
}

/**
 * A real folder with what the executable holds under `name`: `ripgrep`,
 * `skills` or `plugins`. It is private, made on first use and removed on exit.
 */
export function embeddedFolder(name: string): string | undefined {
  const source = embeddedSource(name);
  if (!source) return undefined;
  const known = extracted.get(name);
  if (known && existsSync(known)) return known;
  const folder = makeTempDir(name);
  extract(source, folder);
  extracted.set(name, folder);
  return folder;
}

/** The same files inside the executable, where only this process can read them. */
export function embeddedSource(name: string): string | undefined {
  const source = embeddedPath(name);
  return Bun.isStandaloneExecutable && existsSync(source) ? source : undefined;
}

function extract(source: string, destination: string): void {
  if (statSync(source).isFile()) {
    // Embedded files have no modes, and some are programs.
    const plain = destination.replace(/\.zst$/, '');
    const bytes = readFileSync(source);
    writeFileSync(
      plain,
      plain === destination ? bytes : Bun.zstdDecompressSync(bytes),
      { mode: 0o700 },
    );
    return;
  }
  mkdirSync(destination, { recursive: true });
  for (const name of readdirSync(source)) {
    extract(join(source, name), join(destination, name));
  }
}
