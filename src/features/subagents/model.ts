import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../../services/config/index.ts';
import { providerEntry } from '../../services/config/server.ts';
import { createModel } from '../../services/llm/index.ts';
import type { Model } from '../../services/llm/model.ts';

const MEANS_PARENT = /^(inherit|default|sonnet|opus|opusplan|haiku)(\[1m\])?$/i;

/**
 * A key of `providers`, or a model on the parent's server. A preset's name is
 * only a model's name here: a file cannot pick a server that nobody configured.
 */
export async function modelFor(
  name: string | undefined,
  parent: Model,
  config: Config,
  http: HttpClient,
): Promise<Model> {
  const { provider, model: chosen } = choiceFor(name, config);
  if (provider) {
    // With a model named, nothing said of the current server carries over.
    const model = chosen ?? parent.name;
    return createModel(config.endpoint({ provider, model }), http);
  }
  if (!chosen || chosen === parent.name) return parent;
  if (parent.local) return parent.local.with({ model: chosen });
  if (parent.endpoint)
    return createModel({ ...parent.endpoint, model: chosen }, http);
  throw new Error(`${parent.name} has no server to ask for "${name}".`);
}

/** What an agent's `model` says in the terms of the settings. Empty for the usual model. */
export function choiceFor(
  name: string | undefined,
  config: Config,
): { provider?: string; model?: string } {
  if (!name) return {};
  const keys = config.all(({ providers }) => Object.keys(providers ?? {}));
  if (keys.includes(name))
    return { provider: name, model: providerEntry(config.layers, name).model };
  return MEANS_PARENT.test(name) ? {} : { model: name };
}
