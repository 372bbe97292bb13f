import type { HttpOptions } from '../http.ts';
import { loadAuthorities, loadIdentity } from './certificates.ts';
import { proxyFor } from './proxy.ts';

/** The HTTP client's way out for a WebSocket, as the `agent` that Bun's `ws` reads. */
export async function socketAgent(
  address: string,
  { env, caFile, certFile, keyFile }: HttpOptions,
): Promise<{ proxy?: URL; options: object }> {
  const url = new URL(address.replace(/^ws/i, 'http'));
  const proxy = await proxyFor(url, env);
  if (url.protocol !== 'https:') return { proxy, options: {} };
  const identity = certFile && (await loadIdentity(certFile, keyFile));
  return { proxy, options: { ca: await loadAuthorities(caFile), ...identity } };
}
