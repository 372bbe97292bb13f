import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

export const MANIFEST = "manifest.json";

/** Paths with slashes, relative to the folder, and the SHA-256 of each file. */
export type Hashes = Record<string, string>;

export interface Manifest {
  format: 1;
  name: "minicode";
  version: string;
  targets: string[];
  files: Hashes;
}

export async function hashFile(path: string): Promise<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const chunk of Bun.file(path).stream()) hasher.update(chunk);
  return hasher.digest("hex");
}

/** Records every file of a freshly built folder but `data/`. The same files give the same bytes. */
export async function writeManifest(folder: string, release: Pick<Manifest, "version" | "targets">): Promise<void> {
  const names = await readdir(folder, { recursive: true });
  const files: Hashes = {};
  for (const path of names.map((name) => name.replaceAll("\\", "/")).sort()) {
    if (path === MANIFEST || path.startsWith("data/")) continue;
    if ((await Bun.file(join(folder, path)).stat()).isFile()) files[path] = await hashFile(join(folder, path));
  }
  const manifest: Manifest = { format: 1, name: "minicode", version: release.version, targets: release.targets, files };
  await writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
}
