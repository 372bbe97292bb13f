import { readFileSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Host } from '../../platform/host.ts';
import { decodeText, readTextFile } from '../../platform/text.ts';
import { type Declaration, declarationsOf } from './declarations.ts';
import {
  type Grammar,
  grammarExtensions,
  isGrammar,
  languageOf,
  MAX_SOURCE_BYTES,
  moduleNameOf,
} from './languages.ts';
import { hashOf, Scanner, type WordScan } from './scan.ts';
import { listSources, namesFor, stampOf } from './source-files.ts';

const MAX_FILES = 200_000;
/** How long the event loop may be held. */
const SLICE_MS = 20;

export interface SourceFile extends WordScan {
  path: string;
  grammar: Grammar;
  stamp: string;
  size: number;
  /** The hash of its folder's path. */
  folder: number;
  /** The hashes of the words by which an import names it: its own, and its package's. */
  moduleHash: number;
  packageHash: number;
  /** Set once it has been parsed. */
  declarations?: Declaration[];
}

/** The scans of a project's files, in memory. A file is read again only if it changed. */
export class ProjectIndex {
  readonly #files = new Map<string, SourceFile>();
  readonly #scanner = new Scanner();

  constructor(private readonly host: Host) {}

  /** The source files under `folder` as they are now, and how many were too large. */
  async filesIn(
    folder: string,
    mayRead: (path: string) => boolean,
    signal: AbortSignal,
  ): Promise<{ files: SourceFile[]; tooLarge: number }> {
    const names = namesFor(grammarExtensions());
    const paths = await listSources({ host: this.host, folder, names, signal });
    if (paths.length > MAX_FILES)
      throw new Error(
        `That folder has over ${MAX_FILES} source files. Give a folder inside it as path.`,
      );
    const files: SourceFile[] = [];
    let tooLarge = 0;
    let pauseAt = performance.now() + SLICE_MS;
    for (const path of paths) {
      if (performance.now() > pauseAt) {
        await new Promise(setImmediate);
        signal.throwIfAborted();
        pauseAt = performance.now() + SLICE_MS;
      }
      const stamp = stampOf(path);
      const known = this.#files.get(path);
      if (known && known.stamp === stamp) files.push(known);
      else if (!stamp || !mayRead(path)) continue;
      else if (Number.parseInt(stamp, 10) > MAX_SOURCE_BYTES) tooLarge++;
      else files.push(...(await this.#read(path, stamp)));
    }
    this.#forgetOthers(folder, files);
    return { files, tooLarge };
  }

  async declarationsOf(file: SourceFile): Promise<Declaration[]> {
    file.declarations ??= await readTextFile(
      file.path,
      this.host.encoding,
    ).then(
      (text) => declarationsOf(file.grammar, text),
      () => [],
    );
    return file.declarations ?? [];
  }

  async #read(path: string, stamp: string): Promise<SourceFile[]> {
    const grammar = languageOf(path);
    const bytes = await utf8Of(path).catch(() => undefined);
    if (!bytes || !isGrammar(grammar)) return [];
    const folder = dirname(path);
    // Go imports only folders, and JavaScript, Java and C only files.
    const own = hashOf(moduleNameOf(grammar === 'go' ? folder : path));
    const hasPackages = /^(python|rust|c-sharp)$/.test(grammar);
    const file = {
      ...this.#scanner.scan(grammar, bytes),
      path,
      grammar,
      stamp,
      size: bytes.length,
      folder: hashOf(folder),
      moduleHash: own,
      packageHash: hasPackages ? hashOf(moduleNameOf(folder)) : own,
    };
    this.#files.set(path, file);
    return [file];
  }

  #forgetOthers(folder: string, files: SourceFile[]): void {
    if (files.length === this.#files.size) return;
    const kept = new Set(files);
    for (const [path, file] of this.#files)
      if (!kept.has(file) && path.startsWith(folder + sep))
        this.#files.delete(path);
  }
}

/** Legacy encodings keep ASCII names as they are, so only UTF-16 and a BOM need work. */
async function utf8Of(path: string): Promise<Buffer> {
  const bytes = readFileSync(path);
  const isPlain = bytes[0] !== 0xef && !bytes.subarray(0, 64).includes(0);
  return isPlain ? bytes : Buffer.from((await decodeText(bytes)).text);
}
