/**
 * Counts how many files use each declared name. This runs over every word of
 * every file at each call, so it works in typed arrays and allocates nothing.
 */
import type { SourceFile } from './project-index.ts';
import { hasWord, Trait } from './scan.ts';

/** A name that more files declare, such as `main`, says nothing of who uses which. */
const MAX_DECLARERS = 24;

/**
 * For each file, how many others use each of its `names`. A word counts as a
 * use where the file could have imported it: its imports name the module, or shares
 * a package with it. Several candidates share the use.
 */
export function countUses(files: readonly SourceFile[]): Float32Array[] {
  const table = new NameTable(files);
  for (const user of files) table.credit(user);
  let end = 0;
  return files.map(({ nameHashes: { length } }) => {
    end += length;
    return table.uses.subarray(end - length, end);
  });
}

/** A hash table from a name to its declarations, which are numbered from 1 in the order of the files. */
class NameTable {
  readonly uses: Float32Array;
  readonly #owners: SourceFile[] = [];
  readonly #traits: Uint8Array;
  /** By slot: the name's hash, its latest declaration, and how many it has. */
  readonly #hashes: Int32Array;
  readonly #latest: Int32Array;
  readonly #counts: Int32Array;
  /** By declaration: the one of the same name before it. */
  readonly #earlier: Int32Array;
  readonly #meant = new Int32Array(MAX_DECLARERS);

  constructor(files: readonly SourceFile[]) {
    const total = files.reduce((sum, one) => sum + one.traits.length, 0);
    const size = 2 ** Math.ceil(Math.log2(2 * total + 2));
    this.uses = new Float32Array(total);
    this.#traits = new Uint8Array(total);
    this.#earlier = new Int32Array(total);
    this.#hashes = new Int32Array(size);
    this.#latest = new Int32Array(size);
    this.#counts = new Int32Array(size);
    for (const file of files) {
      this.#traits.set(file.traits, this.#owners.length);
      for (const hash of file.nameHashes) {
        const slot = this.#slotOf(hash);
        this.#earlier[this.#owners.length] = this.#latest[slot] as number;
        this.#latest[slot] = this.#owners.push(file);
        this.#hashes[slot] = hash;
        this.#counts[slot] = (this.#counts[slot] as number) + 1;
      }
    }
  }

  credit(user: SourceFile): void {
    const { words, grammar } = user;
    const sharesPackage =
      grammar === 'go' || grammar === 'java' || grammar === 'c-sharp';
    for (let at = 0; at < words.length; at++) {
      const slot = this.#slotOf(words[at] as number);
      const count = this.#counts[slot] as number;
      if (count > 0 && count <= MAX_DECLARERS)
        this.#creditWord(user, sharesPackage, this.#latest[slot] as number);
    }
  }

  #creditWord(user: SourceFile, sharesPackage: boolean, latest: number): void {
    let meant = 0;
    for (let at = latest - 1; at >= 0; at = (this.#earlier[at] as number) - 1) {
      const file = this.#owners[at] as SourceFile;
      const traits = this.#traits[at] as number;
      if (file === user) return;
      if (traits & Trait.local) continue;
      const isNear =
        (sharesPackage && file.folder === user.folder) ||
        (!(traits & Trait.folder) && couldImport(user, file));
      if (isNear) this.#meant[meant++] = at;
    }
    const only = latest - 1;
    const isDistinct = this.#traits[only] === Trait.distinct;
    // The one declaration of a distinct name may have been reached through another module.
    if (meant === 0 && isDistinct && !this.#earlier[only])
      this.uses[only] = (this.uses[only] as number) + 0.1;
    for (let n = 0; n < meant; n++) {
      const at = this.#meant[n] as number;
      const weight = weightOf(this.#traits[at] as number) / meant;
      this.uses[at] = (this.uses[at] as number) + weight;
    }
  }

  #slotOf(hash: number): number {
    const mask = this.#hashes.length - 1;
    let slot = hash & mask;
    while (this.#latest[slot] && this.#hashes[slot] !== hash)
      slot = (slot + 1) & mask;
    return slot;
  }
}

function couldImport(user: SourceFile, file: SourceFile): boolean {
  return (
    hasWord(user.imports, file.moduleHash) ||
    (file.packageHash !== file.moduleHash &&
      hasWord(user.imports, file.packageHash))
  );
}

/** A plain word, such as a method's `get`, is often there for another reason. */
function weightOf(traits: number): number {
  if (traits & Trait.distinct) return 1;
  return traits & Trait.member ? 0.2 : 0.7;
}
