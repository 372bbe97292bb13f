import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../platform/find-file.ts';
import { makeStoredFolder } from '../../platform/stored-folder.ts';
import type { GitObjects } from './git.ts';
import { type FileState, statOf } from './state.ts';

const MAX_BYTES = 512 << 20;
const BATCH_BYTES = 32 << 20;

/**
 * The store's copies of files that git holds, which outlive the project's
 * `.git`. One pack is far quicker to write than a copy of each file.
 */
export class Packs {
  readonly folder: string;
  private expected: FileState[] = [];
  private batch = new Map<string, Buffer | undefined>();

  constructor(
    /** A bare repository. */
    private readonly dir: string,
    private readonly git: GitObjects,
  ) {
    this.folder = join(dir, 'objects', 'pack');
  }

  /** Packs as many as fit, smallest first. False if git could not. */
  keep(files: FileState[], limit = MAX_BYTES): boolean {
    if (files.length === 0) return true;
    const packed = new Set([...this.contents().values()].flat());
    let room = limit - this.bytes();
    const ids = new Set<string>();
    for (const { id, size } of files.toSorted((a, b) => a.size - b.size)) {
      if (packed.has(id) || ids.has(id) || size > room) continue;
      room -= size;
      ids.add(id);
    }
    if (ids.size === 0) return true;
    const base = join(this.folder, 'pack');
    const quick = ['-q', '--window=0', '--compression=1'];
    const names = this.run(['pack-objects', ...quick, base], [...ids]);
    for (const name of String(names ?? '').match(/\w+/g) ?? [])
      writeFileSync(`${base}-${name}.ids`, [...ids].join('\n'));
    return names !== undefined;
  }

  /** The ids in each pack, by its name without an extension. */
  contents(): Map<string, string[]> {
    return new Map(
      listFolder(this.folder)
        .filter((name) => name.endsWith('.ids'))
        .map((name) => [
          name.replace('.ids', ''),
          readFileSync(join(this.folder, name), 'latin1').split('\n'),
        ]),
    );
  }

  /** Names what is about to be read, in order, so that git starts less often. */
  expect(files: FileState[]): void {
    this.expected = files;
  }

  /** From a pack, or else from the project's repository. */
  read(id: string): Buffer | undefined {
    if (!this.batch.has(id)) this.batch = this.fetch([id, ...this.after(id)]);
    return this.batch.get(id);
  }

  private after(id: string): string[] {
    const at = this.expected.findIndex((file) => file.id === id);
    const ids: string[] = [];
    let room = BATCH_BYTES;
    for (const file of at < 0 ? [] : this.expected.slice(at + 1)) {
      room -= file.size;
      if (room < 0) break;
      ids.push(file.id);
    }
    return ids;
  }

  private fetch(ids: string[]): Map<string, Buffer | undefined> {
    const blobs: Packs['batch'] = new Map(ids.map((id) => [id, undefined]));
    const all = this.run(['cat-file', '--batch'], ids);
    // Each is `<id> blob <size>\n<bytes>\n`, or `<id> missing\n`.
    for (let at = 0; all && at < all.length; ) {
      const start = all.indexOf('\n', at) + 1;
      const [id = '', , size] = all.toString('latin1', at, start).split(' ');
      if (size) blobs.set(id, all.subarray(start, start + Number(size)));
      at = size ? start + Number(size) + 1 : start;
    }
    return blobs;
  }

  private bytes(): number {
    return listFolder(this.folder)
      .map((name) => statOf(join(this.folder, name))?.size ?? 0)
      .reduce((sum, size) => sum + size, 0);
  }

  private run(args: string[], ids: string[]): Buffer | undefined {
    const head = join(this.dir, 'HEAD');
    makeStoredFolder(this.folder);
    makeStoredFolder(join(this.dir, 'refs'));
    if (!statOf(head)?.size) writeFileSync(head, 'ref: refs/heads/none\n');
    return this.git.runIn(this.dir, args, ids);
  }
}
