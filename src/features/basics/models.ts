import type { Session } from '../../agent/session.ts';
import type { Outcome } from '../../agent/slash.ts';
import { listModels } from '../../services/llm/catalog.ts';
import { createModel } from '../../services/llm/index.ts';
import type { Endpoint } from '../../services/llm/provider.ts';
import type { Services } from './index.ts';

/** `given` is a key of `providers`, or a model on the current server. */
export async function switchModel(
  given: string,
  session: Session,
  services: Services,
): Promise<string | Outcome> {
  const { config, http } = services;
  if (given.toLowerCase() === 'config') {
    if (config.folders.writable || !session.model.endpoint)
      return { action: 'setup' };
    throw new Error('This run stores nothing. Run "minicode setup" instead.');
  }
  const name = given || (await pick(session, services));
  if (!name) return `Model: ${session.model.name}`;
  const endpoint = providerNames(services).includes(name)
    ? config.endpoint({ provider: name })
    : { ...endpointOf(session), model: name };
  session.model = createModel(endpoint, http);
  return `This session now uses ${endpoint.model}. To keep it, use /model config.`;
}

export function stream(
  word: string,
  session: Session,
  { http }: Services,
): string {
  const choice = word.toLowerCase() || 'status';
  if (choice === 'on' || choice === 'off') {
    const endpoint = { ...endpointOf(session), stream: choice === 'on' };
    session.model = {
      ...session.model,
      endpoint,
      provider: createModel(endpoint, http).provider,
    };
  } else if (choice !== 'status')
    throw new Error('Use /stream on, off or status.');
  return endpointOf(session).stream ? 'Streaming is on.' : 'Streaming is off.';
}

async function pick(
  session: Session,
  services: Services,
): Promise<string | undefined> {
  if (!session.requests.attended) return undefined;
  const served = await listModels(endpointOf(session), services.http).catch(
    () => [],
  );
  const names = new Set([
    session.model.name,
    ...providerNames(services),
    ...served,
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
