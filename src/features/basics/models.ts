import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { listModels } from '../../services/llm/catalog.ts';
import { EFFORTS } from '../../services/llm/effort.ts';
import { createModel } from '../../services/llm/index.ts';
import type { Endpoint } from '../../services/llm/provider.ts';
import type { Services } from './index.ts';

const LEVELS = ['default', ...EFFORTS];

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
  if (choice === 'on' || choice === 'off')
    await adjust(session, { stream: choice === 'on' }, http);
  else if (choice !== 'status')
    throw new Error('Use /stream on, off or status.');
  const { stream: on } = session.model.local ?? endpointOf(session);
  return on ? 'Streaming is on.' : 'Streaming is off.';
}

/** How hard the model thinks, for this session. `default` leaves that to the server. */
export async function effort(
  word: string,
  session: Session,
  { http }: Services,
): Promise<string> {
  const level = word.toLowerCase();
  const usage = `The levels are: ${LEVELS.join(', ')}.`;
  if (level && !LEVELS.includes(level)) throw new Error(usage);
  if (level) {
    const reasoningEffort = level === 'default' ? undefined : level;
    await adjust(session, { reasoningEffort }, http);
  }
  const { reasoningEffort } = session.model.local ?? endpointOf(session);
  const now = `Effort: ${reasoningEffort ?? 'default'}`;
  return level ? now : `${now}\n${usage}`;
}

/** Changes a setting of the session's model, which keeps the window and size that it has learned. */
async function adjust(
  session: Session,
  change: Partial<Pick<Endpoint, 'stream' | 'reasoningEffort'>>,
  http: Services['http'],
): Promise<void> {
  const { model } = session;
  if (model.local) {
    session.model = await model.local.with(change);
    return;
  }
  const endpoint = { ...endpointOf(session), ...change };
  const { provider } = createModel(endpoint, http);
  session.model = { ...model, endpoint, provider };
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
