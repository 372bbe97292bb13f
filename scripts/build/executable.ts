import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { makeTempDir } from '../../src/platform/temp.ts';
import { ROOT } from '../root.ts';
import { checkProgram } from './check.ts';
import { gatherFeishuAssets } from './feishu.ts';
import { gatherPdfAssets, PDF_INPUTS } from './pdf.ts';
import { hostTarget, type Target } from './targets.ts';
import { toolSchemas } from './tool-schemas.ts';
import { gatherTreeSitterAssets } from './tree-sitter.ts';
import { gatherWebAssets } from './web.ts';

export interface Executable {
  target: Target;
  /** In a temp folder. */
  path: string;
  /** The bundled files, relative to the checkout. */
  inputs: string[];
}

interface Metafile {
  inputs: Record<string, { imports: { path: string; external?: boolean }[] }>;
}

/**
 * `--aot` would save a quarter of a one-shot, but it cannot build for another
 * platform. `--bytecode-order` and `--min-chunk-size` gain under 2%.
 */
const FLAGS = [
  '--compile',
  '--bytecode',
  '--splitting',
  '--format=esm',
  '--minify',
  '--trim',
  '--compile-jit-policy=16',
  // Or a cloned project's .env and bunfig.toml would take effect in minicode.
  '--no-compile-autoload-dotenv',
  '--no-compile-autoload-bunfig',
];

/** Folders of the checkout that are both embedded and copied. */
export function shippedFolders(): string[] {
  return ['skills', 'plugins'].filter((name) => existsSync(join(ROOT, name)));
}

/** Compiles with the pinned Bun, whichever Bun runs this script. */
export async function compileExecutable(target: Target): Promise<Executable> {
  if (!existsSync(target.runtime)) {
    throw new Error(
      `The runtime for ${target.name} is missing. Run: bun scripts/install.ts --all-platforms`,
    );
  }
  const work = makeTempDir('build');
  const path = join(work, `minicode${target.suffix}`);
  const metafile = join(work, 'meta.json');
  await gatherPdfAssets(join(work, 'embedded', 'pdf'));
  const sdkInputs = await gatherFeishuAssets(join(work, 'embedded', 'feishu'));
  const webInputs = await gatherWebAssets(join(work, 'embedded', 'web'));
  const wasmInputs = await gatherTreeSitterAssets(
    join(work, 'embedded', 'tree-sitter'),
  );
  const build = Bun.spawn(
    [
      hostTarget().runtime,
      'build',
      'src/main.ts',
      ...FLAGS,
      `--define=TOOL_SCHEMAS=${JSON.stringify(await toolSchemas())}`,
      `--target=bun-${target.name}`,
      `--compile-executable-path=${target.runtime}`,
      `--asset=${gatherAssets(target, join(work, 'embedded'))}`,
      `--metafile=${metafile}`,
      `--outfile=${path}`,
    ],
    { cwd: ROOT, stdout: 'ignore', stderr: 'pipe' },
  );
  const messages = await build.stderr.text();
  if ((await build.exited) !== 0)
    throw new Error(`The build failed:\n${messages}`);
  const meta: Metafile = await Bun.file(metafile).json();
  rejectUnbundled(meta);
  await checkProgram(path, target.name);
  await checkProgram(target.ripgrep, target.name.replace('-musl', ''));
  return {
    target,
    path,
    inputs: [
      ...Object.keys(meta.inputs),
      ...PDF_INPUTS,
      ...webInputs,
      ...sdkInputs,
      ...wasmInputs,
    ],
  };
}

/** Lays out what src/platform/embedded.ts extracts. */
function gatherAssets(target: Target, folder: string): string {
  const ripgrep = join(folder, 'ripgrep', `rg${target.suffix}.zst`);
  mkdirSync(dirname(ripgrep), { recursive: true });
  writeFileSync(
    ripgrep,
    Bun.zstdCompressSync(readFileSync(target.ripgrep), { level: 9 }),
  );
  for (const name of shippedFolders()) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  return folder;
}

/** A package left out of the bundle would be loaded from the user's project. */
function rejectUnbundled({ inputs }: Metafile): void {
  const left = Object.entries(inputs).flatMap(([file, { imports }]) =>
    imports
      .filter(
        ({ path, external }) =>
          external && !isBuiltin(path) && !/^(\.|bun(:|$))/.test(path),
      )
      .map(({ path }) => `${file} imports ${path}`),
  );
  if (left.length > 0) throw new Error(`Not bundled:\n${left.join('\n')}`);
}
