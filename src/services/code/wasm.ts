import { fileURLToPath } from 'node:url';
import type { Grammar } from './languages.ts';

export type WasmName = Grammar | 'runtime';

/** Where tree-sitter's files are among the packages. An executable embeds them. */
export function wasmFile(name: WasmName): string {
  const specifier =
    name === 'runtime'
      ? 'web-tree-sitter/web-tree-sitter.wasm'
      : `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
  return fileURLToPath(import.meta.resolve(specifier));
}
