import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { GRAMMARS } from '../../src/services/code/languages.ts';
import { wasmFile } from '../../src/services/code/wasm.ts';
import { ROOT } from '../root.ts';

/** Lays out what src/services/code/parser.ts loads. Resolves to the sources. */
export function gatherTreeSitterAssets(folder: string): Promise<string[]> {
  return Promise.all(
    (['runtime', ...GRAMMARS] as const).map(async (name) => {
      const file = wasmFile(name);
      const packed = Bun.zstdCompressSync(readFileSync(file), { level: 9 });
      await Bun.write(join(folder, `${name}.zst`), packed);
      return relative(ROOT, file);
    }),
  );
}
