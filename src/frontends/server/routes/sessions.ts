import * as z from 'zod';
import { slashCommands } from '../../../agent/slash.ts';
import { MODES } from '../../../services/permission/modes.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, type Route } from '../route.ts';
import { message, pendingRequest, sessionEvent } from '../schemas.ts';
import type { Served } from '../served.ts';

const summarySchema = z.object({
  id: z.string(),
  title: z.string(),
  updatedAt: z.number(),
  busy: z.boolean(),
  bot: z.string(),
});

type Summary = z.infer<typeof summarySchema>;

const snapshotSchema = z.object({
  id: z.string(),
  title: z.string(),
  bot: z.string(),
  cwd: z.string(),
  model: z.string(),
  mode: z.enum(MODES),
  busy: z.boolean(),
  context: z.looseObject({
    tokens: z.number(),
    basis: z.string(),
    window: z.number(),
  }),
  messages: z.array(message),
  events: z.array(sessionEvent).describe('What the messages do not hold yet'),
  requests: z.array(pendingRequest),
  commands: z.array(
    z.object({
      name: z.string(),
      usage: z.string().optional(),
      description: z.string(),
      chinese: z.string().optional(),
    }),
  ),
  cursor: z.number().describe('The last event that this takes in'),
});

export const sessionRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/sessions',
    summary: 'List the sessions, newest first',
    response: z.array(summarySchema),
    handle: ({ hub }) => summaries(hub),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/sessions',
    summary: 'Start a session',
    body: z.strictObject({ bot: z.string().optional() }),
    response: z.object({ id: z.string() }),
    handle: async ({ hub, body }) => ({ id: (await hub.openSession(body)).id }),
  }),
  defineRoute({
    method: 'GET',
    path: '/api/sessions/{id}',
    summary: 'Get all that is needed to show a session',
    response: snapshotSchema,
    handle: async ({ hub, params }) => snapshotOf(await hub.find(params.id)),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/api/sessions/{id}',
    summary: "Change a session's permission mode or title",
    body: z.strictObject({
      mode: z.enum(MODES).optional(),
      title: z.string().trim().min(1).optional(),
    }),
    async handle({ hub, params, body: { mode, title } }) {
      const { session, store } = await hub.find(params.id);
      if (mode) session.permissions.mode = mode;
      if (title) store.update(session.id, { title });
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/sessions/{id}',
    summary: 'Stop a session and archive it',
    handle: ({ hub, params }) => hub.archive(params.id),
  }),
];

function summaries(hub: Hub): Summary[] {
  const all = new Map<string, Summary>();
  for (const { id, title = '', updatedAt, bot } of hub.register.list())
    all.set(id, { id, title, updatedAt, busy: false, bot });
  for (const served of hub.served) {
    const { id, busy } = served.session;
    const { title, updatedAt } = all.get(id) ?? {
      title: served.title,
      updatedAt: served.usedAt,
    };
    all.set(id, { id, title, updatedAt, busy, bot: served.bot.id });
  }
  return [...all.values()].sort((a, b) => b.updatedAt - a.updatedAt);
}

/** Taken in one step, so that no event falls between it and its cursor. */
function snapshotOf({ session, title, bot, recent, feed }: Served): object {
  const { id, cwd, model, busy } = session;
  return {
    id,
    title,
    bot: bot.id,
    cwd,
    model: model.name,
    mode: session.permissions.mode,
    busy,
    context: { ...session.context.read(), window: model.contextWindow },
    messages: session.log.history(),
    events: recent,
    requests: session.requests.pending,
    commands: slashCommands(session)
      .filter(({ personal }) => !personal)
      .map(({ name, usage, description, chinese }) => ({
        name,
        usage,
        description,
        chinese,
      })),
    cursor: feed.cursor,
  };
}
