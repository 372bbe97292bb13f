import { Agent } from 'node:http';
import { Agent as SecureAgent } from 'node:https';
import type { HttpOptions } from '../http.ts';
import { loadAuthorities, loadIdentity } from './certificates.ts';
import { proxyFor } from './proxy.ts';

/** The HTTP client's way out, for a WebSocket of the `ws` package. */
export async function socketAgent(
  address: string,
  { env, caFile, certFile, keyFile }: HttpOptions,
): Promise<Agent> {
  const url = new URL(address.replace(/^ws/i, 'http'));
  // Bun's `ws` goes by an agent's `proxy`, and ignores `proxyEnv`.
  const route = { proxy: await proxyFor(url, env) };
  if (url.protocol !== 'https:') return Object.assign(new Agent(), route);
  const identity = certFile && (await loadIdentity(certFile, keyFile));
  const ca = await loadAuthorities(caFile);
  return Object.assign(new SecureAgent({ ...identity, ca }), route);
}
