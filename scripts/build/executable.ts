import { rmSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { ROOT } from '../root.ts';
import { hostTarget, type Target } from './targets.ts';

interface Metafile {
  inputs: Record<string, { imports: { path: string; external?: boolean }[] }>;
}

const FLAGS = [
  '--compile',
  '--bytecode',
  '--splitting',
  '--format=esm',
  '--minify',
  '--trim',
  // Or a cloned project's .env and bunfig.toml would take effect in minicode.
  '--no-compile-autoload-dotenv',
  '--no-compile-autoload-bunfig',
];

/** Compiles with the pinned Bun, whichever Bun runs this script. */
export async function compileExecutable(
  target: Target,
  outfile: string,
): Promise<void> {
  const metafile = `${outfile}.meta.json`;
  const build = Bun.spawn(
    [
      hostTarget().runtime,
      'build',
      'src/main.ts',
      ...FLAGS,
      `--target=bun-${target.name}`,
      `--compile-executable-path=${target.runtime}`,
      `--metafile=${metafile}`,
      `--outfile=${outfile}`,
    ],
    { cwd: ROOT, stdout: 'ignore', stderr: 'pipe' },
  );
  const messages = await build.stderr.text();
  if ((await build.exited) !== 0)
    throw new Error(`The build failed:\n${messages}`);
  const meta: Metafile = await Bun.file(metafile).json();
  rmSync(metafile);
  rejectUnbundled(meta);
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
