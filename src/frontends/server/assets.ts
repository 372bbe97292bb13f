import { join } from 'node:path';
import { embeddedSource } from '../../platform/embedded.ts';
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
): Promise<Response | undefined> {
  const asset = ASSETS.get(pathname);
  if (!asset) return undefined;
  return new Response(await read(asset.name), {
    headers: { 'content-type': `${asset.type}; charset=utf-8` },
  });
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
