import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { findFile, isFolder } from '../../platform/find-file.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { isLitter } from './layout.ts';

/** A file, a folder or a text, which replaces whatever was at `path`. */
export type Addition = { path: string } & (
  | { source: string }
  | { text: string }
);

const MARKERS = { skills: ['SKILL.md'], plugins: ['index.ts', 'index.js'] };
export const TARGET = /^(linux|darwin|windows)-(x64|arm64)(-musl)?$/;

/** One skill or plugin, or each one in a folder of them. */
export function extensions(
  kind: keyof typeof MARKERS,
  folder: string,
): Addition[] {
  const isOne = (path: string): boolean =>
    MARKERS[kind].some((name) => findFile(path, name));
  const root = resolve(folder);
  const sources = isOne(root)
    ? [root]
    : namesIn(root)
        .map((name) => join(root, name))
        .filter(isOne);
  if (sources.length === 0)
    throw new UsageError(
      `${folder} holds no ${kind}: neither it nor a folder in it has ${MARKERS[kind][0]}.`,
    );
  return sources.map((source) => ({
    path: `${kind}/${basename(source)}`,
    source,
  }));
}

/** A GGUF file, with its other parts if it is split. */
export async function model(file: string): Promise<Addition[]> {
  const [, stem, count] =
    /^(.*)-\d{5}-of-(\d{5})\.gguf$/i.exec(basename(file)) ?? [];
  const part = (index: number): string =>
    join(
      dirname(file),
      `${stem}-${String(index + 1).padStart(5, '0')}-of-${count}.gguf`,
    );
  const sources = count
    ? Array.from({ length: Number(count) }, (_, index) => part(index))
    : [file];
  for (const source of sources) {
    if (!(await Bun.file(source).exists()))
      throw new UsageError(`There is no file ${source}.`);
    if ((await Bun.file(source).slice(0, 4).text()) !== 'GGUF')
      throw new UsageError(`${source} is not a GGUF file.`);
  }
  return sources.map((source) => ({
    path: `models/${basename(source).replace(/(\.gguf)?$/i, '.gguf')}`,
    source,
  }));
}

/** A llama.cpp folder for `host`, or one with a subfolder for each target. */
export function llama(
  folder: string,
  host: string,
  targets: string[],
): Addition[] {
  const names = namesIn(folder);
  const sources: [string, string][] = names.some((name) => TARGET.test(name))
    ? targets
        .filter((target) => names.includes(target))
        .map((target) => [target, join(folder, target)])
    : [[host, folder]];
  if (sources.length === 0)
    throw new UsageError(
      `${folder} has no subfolder for ${targets.join(', ')}.`,
    );
  return sources.map(([target, root]) => {
    const server = target.startsWith('windows')
      ? 'llama-server.exe'
      : 'llama-server';
    const source = [root, join(root, 'bin'), join(root, 'build/bin')].find(
      (one) => existsSync(join(one, server)),
    );
    if (!source) throw new UsageError(`${root} holds no ${server}.`);
    return { path: `vendor/llama.cpp/${target}`, source };
  });
}

function namesIn(folder: string): string[] {
  if (!isFolder(folder)) throw new UsageError(`There is no folder ${folder}.`);
  return readdirSync(folder).sort();
}

/** The single files of an addition. Links become copies: a stick has none. */
export function filesOf(
  addition: Addition,
  destination: string,
  above: string[] = [],
): Addition[] {
  if ('text' in addition) return [addition];
  const { path } = addition;
  const source = realPath(resolve(addition.source));
  const stats = statSync(source, { throwIfNoEntry: false });
  if (stats?.isFile()) return isLitter(path) ? [] : [{ path, source }];
  if (!stats?.isDirectory())
    throw new UsageError(
      `Cannot pack ${addition.source}: there is no such file or folder.`,
    );
  if (above.includes(source))
    throw new UsageError(
      `Cannot pack ${addition.source}: it links to a folder above it.`,
    );
  if (isInside(source, destination))
    throw new UsageError(`Cannot pack ${source} into itself.`);
  return namesIn(source)
    .filter((name) => name !== '.git')
    .flatMap((name) =>
      filesOf(
        { path: `${path}/${name}`, source: join(source, name) },
        destination,
        [...above, source],
      ),
    );
}
