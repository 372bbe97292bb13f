import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../root.ts';

const LIBRARY = 'node_modules/unpdf/dist/pdfjs.mjs';
const CHARACTER_MAPS = 'node_modules/pdfjs-dist/cmaps';

/** For the notices and the SBOM, as they are not among the bundle's inputs. */
export const PDF_INPUTS = [LIBRARY, CHARACTER_MAPS];

/** Lays out what src/services/documents/pdf.ts loads: source, with no bytecode. */
export async function gatherPdfAssets(folder: string): Promise<void> {
  await Bun.build({
    entrypoints: [join(ROOT, LIBRARY)],
    outdir: folder,
    naming: 'pdfjs.mjs',
    target: 'bun',
    minify: true,
  });
  cpSync(join(ROOT, CHARACTER_MAPS), join(folder, 'cmaps'), {
    recursive: true,
  });
}
