import { isBuiltin } from 'node:module';
import { join, relative, resolve } from 'node:path';
import type { BunPlugin } from 'bun';
import { ROOT } from '../root.ts';

/**
 * The SDK sets up axios as it loads, but is always handed minicode's client.
 * Without axios it has no other way out, and none of its optional `require`s.
 */
const withoutAxios: BunPlugin = {
  name: 'without-axios',
  setup(build) {
    build.onResolve({ filter: /^axios$/ }, ({ path }) => ({
      path,
      namespace: 'absent',
    }));
    build.onLoad({ filter: /./, namespace: 'absent' }, () => ({
      loader: 'js',
      contents: `const hook = { use() {} };
        export class AxiosError extends Error {}
        export default { create: () => ({ interceptors: { request: hook, response: hook } }) };`,
    }));
  },
};

/** Lays out what src/frontends/server/feishu/link.ts loads. Returns the bundled files. */
export async function gatherFeishuAssets(folder: string): Promise<string[]> {
  const { metafile } = await Bun.build({
    entrypoints: [join(ROOT, 'src/frontends/server/feishu/sdk-parts.ts')],
    outdir: folder,
    naming: 'sdk.mjs',
    target: 'bun',
    minify: true,
    metafile: true,
    plugins: [withoutAxios],
    // Or the path of this checkout would be built in.
    define: { __dirname: 'import.meta.dir' },
  });
  const inputs = Object.entries(metafile?.inputs ?? {});
  const left = inputs
    .flatMap(([, { imports }]) => imports)
    .find(({ path, external }) => external && !isBuiltin(path));
  if (left) throw new Error(`Not bundled with the Feishu SDK: ${left.path}`);
  return inputs
    .map(([file]) => relative(ROOT, resolve(file)).replaceAll('\\', '/'))
    .filter((file) => file.includes('node_modules/'));
}
