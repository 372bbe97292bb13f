/**
 * `services/code/` understands source code, with tree-sitter grammars that are
 * part of the executable (languages.ts, wasm.ts). This file loads and runs them.
 *
 * - syntax.ts finds the error that a save adds; indentation.ts adds Python's rules.
 * - outline.ts splits a file into the parts that an edit may replace.
 * - declarations.ts lists what a file declares, and outline-text.ts shows that.
 * - project-map.ts maps a folder. project-index.ts keeps a scan.ts of each of
 *   its source-files.ts, which uses.ts and query.ts rank.
 * - programs.ts finds installed tools, launcher.ts confines them, and
 *   formatters.ts runs one kind. `services/lsp/` runs the other.
 * - markdown.ts and patch.ts read the code blocks and patches in a reply.
 * - replacement.ts finds the one Edit that leads from one text to another.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { embeddedPath } from '../../platform/embedded.ts';
import type { Grammar } from './languages.ts';
import { type WasmName, wasmFile } from './wasm.ts';

/** Some inputs take tree-sitter quadratic time. */
const TIME_LIMIT_MS = 2000;

/** Compiled WebAssembly never changes, so all sessions share it. */
const loaded = new Map<WasmName, Promise<unknown>>();

/** Calls `read` with the syntax tree. Undefined if parsing takes too long. */
export async function withTree<T>(
  grammar: Grammar,
  text: string,
  read: (root: Node) => T,
): Promise<T | undefined> {
  await once('runtime', (wasmBinary) => Parser.init({ wasmBinary }));
  const language = await once(grammar, Language.load);
  const parser = new Parser().setLanguage(language);
  const deadline = performance.now() + TIME_LIMIT_MS;
  const tree = parser.parse(text, null, {
    progressCallback: () => performance.now() > deadline,
  });
  try {
    return tree ? read(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
    parser.delete();
  }
}

function once<T>(
  name: WasmName,
  load: (bytes: Uint8Array) => Promise<T>,
): Promise<T> {
  if (!loaded.has(name)) loaded.set(name, load(bytesOf(name)));
  return loaded.get(name) as Promise<T>;
}

function bytesOf(name: WasmName): Uint8Array {
  if (!Bun.isStandaloneExecutable) return readFileSync(wasmFile(name));
  const packed = join(embeddedPath('tree-sitter'), `${name}.zst`);
  return Bun.zstdDecompressSync(readFileSync(packed));
}
