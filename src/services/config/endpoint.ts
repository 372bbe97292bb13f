import { UsageError } from '../../platform/errors.ts';
import type { Environment } from '../../platform/host.ts';
import { findPreset } from '../llm/presets.ts';
import type { Endpoint } from '../llm/provider.ts';
import { credentialsFor } from './credentials.ts';
import type { Layer } from './schema.ts';
import { chooseServer, unknownProvider } from './server.ts';

export type ChosenEndpoint = Endpoint;

/** Nothing names a server yet. */
export class NotConfigured extends UsageError {}

export function resolveEndpoint(
  layers: readonly Layer[],
  env: Environment,
): ChosenEndpoint {
  const server = chooseServer(layers, env);
  const {
    provider,
    baseUrl,
    model,
    api = 'chat',
    stream = true,
    ...rest
  } = server;
  const own = layers.flatMap(({ settings }) =>
    Object.keys(settings.providers ?? {}),
  );
  if (provider && !own.includes(provider) && !findPreset(provider)) {
    throw unknownProvider(provider, own);
  }
  if (!baseUrl && !provider) {
    throw new NotConfigured(
      'No model is configured. Set MINICODE_BASE_URL and MINICODE_MODEL, or try --demo.',
    );
  }
  if (!baseUrl) {
    throw new UsageError(
      `The provider "${provider}" needs an address: set "baseUrl" or MINICODE_BASE_URL.`,
    );
  }
  if (!model) {
    throw new NotConfigured(
      `No model is named for ${baseUrl}. Set "model" or MINICODE_MODEL, or pass --model.`,
    );
  }
  return {
    ...rest,
    baseUrl,
    model,
    api,
    stream,
    ...credentialsFor(server, layers, env),
  };
}
