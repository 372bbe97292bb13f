import { isLoopback, portOf } from '../platform/http/address.ts';
import type { Config } from '../services/config/index.ts';
import { chooseServer, presetAddress } from '../services/config/server.ts';
import { findPreset } from '../services/llm/presets.ts';
import { findPlaces } from '../services/mcp/places.ts';

const SERVE_PORT = 7860;

/** The loopback ports to which minicode sends keys and conversations, and that of its own server. */
export async function reservedPorts(config: Config): Promise<number[]> {
  const { layers, env } = config;
  const presetOf = (name: string | undefined): string | undefined =>
    presetAddress(findPreset(name ?? '') ?? '', env);
  const addresses = [
    ...layers.flatMap(({ settings }) => [
      presetOf(settings.provider),
      settings.qdrant?.url,
      ...[
        settings,
        settings.embedding,
        settings.rerank,
        settings.webSearch,
      ].map((one) => one?.baseUrl),
      ...Object.entries(settings.providers ?? {}).map(
        ([name, { baseUrl, preset = name }]) => baseUrl ?? presetOf(preset),
      ),
    ]),
    await Promise.try(() => chooseServer(layers, env).baseUrl).catch(
      () => undefined,
    ),
    ...['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [
      env[name],
      env[name.toUpperCase()],
    ]),
    ...(await mcpAddresses(config)),
  ];
  const urls = addresses.flatMap((one) =>
    one ? (URL.parse(one.includes('://') ? one : `http://${one}`) ?? []) : [],
  );
  return [SERVE_PORT, ...urls.filter(isLoopback).map(portOf)];
}

async function mcpAddresses(config: Config): Promise<(string | undefined)[]> {
  if (findPlaces(config).length === 0) return [];
  const { readEntries } = await import('../services/mcp/entries.ts');
  const { entries } = await readEntries(config);
  // A bridge such as mcp-remote has the address among its arguments.
  return entries.flatMap(({ config: { url, args = [] } }) => [
    url,
    ...args.map(String).filter((arg) => /^https?:/.test(arg)),
  ]);
}
