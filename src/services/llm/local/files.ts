import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../../platform/errors.ts';
import { findFile } from '../../../platform/find-file.ts';

export interface ModelFile {
  /** The file's name, less the extension and the number of the shard. */
  name: string;
  path: string;
  /** Of all its shards together. */
  bytes: number;
}

/** Where `pack` puts the computed start of the prompt, with slashes. */
export const SHIPPED_STATES = 'models/state';

const ENDING = /(?:-(\d{5})-of-\d{5})?\.gguf$/i;
/** macOS leaves `._*` on a stick, and a projector is only part of a model. */
const NOT_A_MODEL = /^\.|mmproj/i;
const MEMORY_SHARE = 0.5;

/** The models in a green folder, smallest first. */
export function findModelFiles(installDir: string): ModelFile[] {
  const folder = findFile(installDir, 'models');
  if (!folder || !existsSync(`${folder}/`)) return [];
  const shards = readdirSync(folder)
    .filter((file) => ENDING.test(file) && !NOT_A_MODEL.test(file))
    .sort()
    .flatMap((file) => {
      const path = join(folder, file);
      const stat = statSync(path, { throwIfNoEntry: false });
      const name = file.replace(ENDING, '');
      return stat?.isFile() ? { name, path, bytes: stat.size } : [];
    });
  const bytesOf = (name: string): number =>
    shards.reduce((sum, one) => sum + (one.name === name ? one.bytes : 0), 0);
  return shards
    .filter(({ path }) => Number(ENDING.exec(path)?.[1] ?? 1) === 1)
    .map((first) => ({ ...first, bytes: bytesOf(first.name) }))
    .sort((a, b) => a.bytes - b.bytes);
}

/** The one `wanted`; else the largest that fits the memory, or the smallest. */
export function pickModelFile(
  files: readonly ModelFile[],
  wanted: string | undefined,
  memory: number,
): ModelFile {
  const plain = wanted?.replace(ENDING, '').toLowerCase();
  const file = wanted
    ? files.find(({ name }) => name.toLowerCase() === plain)
    : (files.findLast(({ bytes }) => bytes <= memory * MEMORY_SHARE) ??
      files[0]);
  if (file) return file;
  throw new UsageError(
    `There is no model "${wanted}" in models/, which holds: ${files.map(({ name }) => name).join(', ')}.`,
  );
}
