import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { listModels } from '../../services/llm/catalog.ts';
import { createModel } from '../../services/llm/index.ts';
import type { Endpoint } from '../../services/llm/provider.ts';
import type { Services } from './index.ts';

/** `given` is a key of `providers`, or a model on the current server. */
export async function switchModel(
  given: string,
  session: Session,
  services: Services,
): Promise<string | CommandResult> {
  const { config, http } = services;
  const { local } = session.model;
  if (given.toLowerCase() === 'config') {
    if (config.folders.writable || !(session.model.endpoint || local))
      return { action: 'setup' };
    throw new Error('This run stores nothing. Run "minicode setup" instead.');
  }
  const name = given || (await pick(session, services));
  if (!name) return `Model: ${session.model.name}`;
  if (local && !providerNames(services).includes(name)) {
    session.model = await local.with({ model: name });
    return `This session now uses ${session.model.name}.`;
  }
  const endpoint = providerNames(services).includes(name)
    ? config.endpoint({ provider: name })
    : { ...endpointOf(session), model: name };
  session.model = createModel(endpoint, http);
  return `This session now uses ${endpoint.model}. To keep it, use /model config.`;
}

export async function stream(
  word: string,
  session: Session,
  { http }: Services,
): Promise<string> {
  const choice = word.toLowerCase() || 'status';
  const { local } = session.model;
  const switches = choice === 'on' || choice === 'off';
  if (switches && local) {
    session.model = await local.with({ stream: choice === 'on' });
  } else if (switches) {
    const endpoint = { ...endpointOf(session), stream: choice === 'on' };
    session.model = {
      ...session.model,
      endpoint,
      provider: createModel(endpoint, http).provider,
    };
  } else if (choice !== 'status')
    throw new Error('Use /stream on, off or status.');
  const { stream: on } = session.model.local ?? endpointOf(session);
  return on ? 'Streaming is on.' : 'Streaming is off.';
}

async function pick(
  session: Session,
  services: Services,
): Promise<string | undefined> {
  if (!session.requests.attended) return undefined;
  const offered =
    session.model.local?.names ??
    (await listModels(endpointOf(session), services.http).catch(() => []));
  const names = new Set([
    session.model.name,
    ...providerNames(services),
    ...offered,
  ]);
  const answer = await session.requests.ask({
    title: 'Which model?',
    choices: [...names].map((name) => ({ id: name, label: name })),
  });
  return answer === 'unanswered' || answer.choice === session.model.name
    ? undefined
    : answer.choice;
}

function providerNames({ config }: Services): string[] {
  return config.all(({ providers }) => Object.keys(providers ?? {}));
}

function endpointOf({ model }: Session): Endpoint {
  if (model.endpoint) return model.endpoint;
  throw new Error(
    `${model.name} has no server. Set one up with /model config.`,
  );
}
