import { presetForUrl } from './presets.ts';
import type { Api, Endpoint } from './provider.ts';

export interface Address {
  baseUrl: string;
  api?: Api;
}

const ROUTES: Readonly<Record<string, Api>> = {
  '/chat/completions': 'chat',
  '/responses': 'responses',
  '/messages': 'anthropic',
  '/models': 'chat',
};

/** Reads an address as people type it: `host:port`, or a whole route. */
export function readAddress(typed: string): Address | undefined {
  const text = typed.trim();
  const hasScheme = text.includes('://');
  const url = URL.parse(hasScheme ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  if (!hasScheme && wantsTls(url)) url.protocol = 'https:';
  const path = url.pathname.replace(/\/+$/, '');
  const route = Object.keys(ROUTES).find((one) => path.endsWith(one)) ?? '';
  const base = path.slice(0, path.length - route.length);
  url.pathname = base;
  return {
    baseUrl: url.href.replace(/\/$/, ''),
    api:
      ROUTES[route] ?? (base.endsWith('/anthropic') ? 'anthropic' : undefined),
  };
}

/** A key must not cross the internet in the clear for want of a scheme. */
function wantsTls({ hostname, port, href }: URL): boolean {
  if (port.endsWith('443') || presetForUrl(href)) return true;
  const nearby = /^[\d.]+$|^[^.]+$|\.(local|lan|localhost)$/.test(hostname);
  return !port && !nearby;
}

/** The address below which the API's routes lie. */
export function baseOf({ baseUrl, preset, api }: Endpoint): URL {
  const url = new URL(baseUrl);
  if (preset !== 'azure') return url;
  // Azure's portal shows the bare resource, or a route of the older API. That
  // API serves only Chat Completions under a deployment.
  const older =
    api === 'responses'
      ? /^(\/openai(\/responses|\/deployments\/.*)?)?\/*$/
      : /^(\/openai)?\/*$/;
  url.pathname = url.pathname.replace(older, '/openai/v1');
  const isDated = /^\d/.test(url.searchParams.get('api-version') ?? '');
  if (isDated && url.pathname.startsWith('/openai/v1'))
    url.searchParams.delete('api-version');
  return url;
}

/** The address with `/v1` added, unless it has a version. */
export function withVersion(baseUrl: string): string | undefined {
  const url = new URL(baseUrl);
  if (/\/v\d/.test(url.pathname)) return undefined;
  url.pathname = url.pathname.replace(/\/*$/, '/v1');
  return url.href;
}

/** Without credentials and query, either of which may hold a key. */
export function shownAddress(address: string): string {
  const url = URL.parse(address);
  if (!url?.host) return '(not an address)';
  return `${url.protocol}//${url.host}${url.pathname.replace(/\/$/, '')}`;
}
