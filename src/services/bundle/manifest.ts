import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { hashFile, listContents } from './files.ts';
import {
  extensionOf,
  isPortablePath,
  isPrivate,
  MANIFEST,
  RECORDS,
} from './layout.ts';

export const contentPath = z
  .string()
  .refine(
    (path) =>
      isPortablePath(path) &&
      !isPrivate(path) &&
      !RECORDS.includes(path.toLowerCase()),
  );
const hashes = z.record(contentPath, z.string().regex(/^[0-9a-f]{64}$/));

const manifestSchema = z.object({
  format: z.literal(1),
  name: z.literal('minicode'),
  version: z.string(),
  targets: z.array(z.string()).min(1),
  shared: z.literal(true).optional(),
  /** What a team calls its pack, and which of its packs this is. */
  pack: z.object({ name: z.string(), revision: z.int().positive() }).optional(),
  files: hashes,
  /** Skills and plugins as released, once a team may have changed them. */
  released: hashes.optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;
/** The SHA-256 of each file, by its path with slashes. */
export type Hashes = Manifest['files'];
export type PackIdentity = NonNullable<Manifest['pack']>;

export function describePack({ name, revision }: PackIdentity): string {
  return `${JSON.stringify(name)}, revision ${revision}`;
}

export function parseRecord<T>(
  text: string,
  path: string,
  schema: z.ZodType<T>,
): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const where =
      error instanceof z.ZodError
        ? ` (at "${error.issues[0]?.path.join('.')}")`
        : '';
    throw new Error(`${path} is damaged, or is not for this minicode${where}.`);
  }
}

export function parseManifest(text: string, path: string): Manifest {
  return parseRecord(text, path, manifestSchema);
}

/** The same manifest always gives the same bytes. */
export function formatManifest({
  version,
  targets,
  shared,
  pack,
  files,
  released,
}: Omit<Manifest, 'format' | 'name'>): string {
  const sorted = Object.fromEntries(
    Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
  const manifest: Manifest = {
    format: 1,
    name: 'minicode',
    version,
    targets,
    shared,
    pack,
    files: sorted,
    released,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

export function releasedFiles({ released, files }: Manifest): Hashes {
  return (
    released ??
    Object.fromEntries(
      Object.entries(files).filter(([path]) => extensionOf(path)),
    )
  );
}

/** Records every file of a freshly built folder but `data/`. */
export async function writeManifest(
  folder: string,
  release: Pick<Manifest, 'version' | 'targets'>,
): Promise<void> {
  const files: Hashes = {};
  for (const path of (await listContents(folder)).keys())
    files[path] = await hashFile(join(folder, path));
  await writeFile(
    join(folder, MANIFEST),
    formatManifest({ ...release, files }),
  );
}
