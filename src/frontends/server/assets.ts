import { join } from 'node:path';
import { embeddedSource } from '../../platform/embedded.ts';
import type { Config } from '../../services/config/index.ts';
import { mayTravel } from '../../services/config/key-storage.ts';
import { vaultOf } from '../../services/storage/vaults.ts';
import { bundleWeb, type WebBundle } from './bundle.ts';

const ASSETS = new Map([
  ['/', { name: 'index.html', type: 'text/html' }],
  ['/main.js', { name: 'main.js', type: 'text/javascript' }],
  ['/main.css', { name: 'main.css', type: 'text/css' }],
  ['/icon.svg', { name: 'icon.svg', type: 'image/svg+xml' }],
]);

/** A run from source bundles once. */
const fromSource: { bundle?: Promise<WebBundle> } = {};

/** A file of the web UI. None is secret, so none needs the token. */
export async function serveAsset(
  pathname: string,
  config: Config,
): Promise<Response | undefined> {
  const asset = ASSETS.get(pathname);
  if (!asset) return undefined;
  const bytes = await read(asset.name);
  const body =
    pathname === '/' && leavesNoTrace(config)
      ? new TextDecoder().decode(bytes).replace('<html', '<html data-no-trace')
      : bytes;
  return new Response(body, {
    headers: { 'content-type': `${asset.type}; charset=utf-8` },
  });
}

/** Then the page must not leave what is typed in the browser's profile, in clear and on this computer. */
function leavesNoTrace(config: Config): boolean {
  const { dataDir, writable } = config.folders;
  return mayTravel(config) || !writable || Boolean(vaultOf(dataDir));
}

async function read(name: string): Promise<Uint8Array | undefined> {
  const folder = embeddedSource('web');
  if (folder) {
    const packed = await Bun.file(join(folder, `${name}.zst`)).bytes();
    return Bun.zstdDecompress(packed);
  }
  fromSource.bundle ??= bundleWeb();
  return (await fromSource.bundle).files.get(name);
}
