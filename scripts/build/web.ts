import { join, relative } from 'node:path';
import { bundleWeb } from '../../src/frontends/server/bundle.ts';
import { ROOT } from '../root.ts';

/** Lays out what src/frontends/server/assets.ts serves. Returns the bundle's inputs. */
export async function gatherWebAssets(folder: string): Promise<string[]> {
  const { files, inputs } = await bundleWeb();
  for (const [name, bytes] of files) {
    const packed = Bun.zstdCompressSync(bytes, { level: 19 });
    await Bun.write(join(folder, `${name}.zst`), packed);
  }
  return inputs.map((path) => relative(ROOT, path));
}
