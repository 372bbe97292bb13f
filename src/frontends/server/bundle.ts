import { basename, join } from 'node:path';

export interface WebBundle {
  files: Map<string, Uint8Array<ArrayBuffer>>;
  /** The bundled files, for the notices and the SBOM. */
  inputs: string[];
}

const COPIED = ['index.html', 'icon.svg'];

/** Builds the web UI: when compiling, or at the first visit when run from source. */
export async function bundleWeb(): Promise<WebBundle> {
  const source = join(import.meta.dir, '../web');
  const { outputs, metafile } = await Bun.build({
    entrypoints: [join(source, 'main.tsx')],
    target: 'browser',
    minify: true,
    metafile: true,
    jsx: { runtime: 'automatic', development: false },
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  const files: WebBundle['files'] = new Map();
  for (const output of outputs) {
    files.set(
      basename(output.path),
      new Uint8Array(await output.arrayBuffer()),
    );
  }
  for (const name of COPIED) {
    files.set(name, await Bun.file(join(source, name)).bytes());
  }
  return { files, inputs: Object.keys(metafile?.inputs ?? {}) };
}
