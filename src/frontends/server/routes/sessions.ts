import * as z from 'zod';
import { commandIn, runCommand } from '../../../agent/slash.ts';
import type { ChatSummary } from '../../../protocol/chat.ts';
import { MODES } from '../../../services/permission/modes.ts';
import { excerptOf } from '../../../services/store/search.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, HttpError, type Route } from '../route.ts';
import {
  message,
  pendingRequest,
  sessionEvent,
  sessionStatus,
  views,
} from '../schemas.ts';

const summarySchema = z.object({
  id: z.string(),
  title: z.string(),
  updatedAt: z.number(),
  busy: z.boolean(),
  waiting: z.boolean().describe('A request waits for an answer'),
  bot: z.string(),
  excerpt: z.string().optional().describe('The words around a match'),
});

const snapshotSchema = sessionStatus.extend({
  id: z.string(),
  messages: z.array(message),
  marks: z
    .array(z.object({ at: z.number(), mark: sessionEvent }))
    .describe('Past events that are no messages; `at` messages precede each'),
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
    query: {
      archived: '"true" lists the archive instead.',
      q: 'Lists only those that have this text in their title or conversation.',
    },
    response: z.array(summarySchema),
    handle({ hub, query }) {
      const archived = query.get('archived') === 'true';
      const wanted = query.get('q')?.trim();
      return wanted ? search(hub, archived, wanted) : summaries(hub, archived);
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/sessions',
    summary: 'Start a session',
    body: z.strictObject({ bot: z.string().optional() }),
    response: z.object({ id: z.string() }),
    async handle({ hub, body }) {
      await hub.reload();
      return { id: (await hub.openSession(body)).id };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/sessions/{id}',
    summary: 'Get all that is needed to show a session',
    response: snapshotSchema,
    handle: ({ hub, params }) => hub.snapshot(params.id),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/api/sessions/{id}',
    summary: "Change a session's permission mode or title, or restore it",
    body: z.strictObject({
      mode: z.enum(MODES).optional(),
      title: z.string().trim().min(1).optional(),
      archived: z.literal(false).optional(),
    }),
    async handle({ hub, params: { id }, body: { mode, title, archived } }) {
      if (archived === false && !hub.lookUp(id))
        hub.catalog.update(hub.stored(id), { archived });
      if (!mode && !title) return;
      const open = await hub.find(id);
      const { session } = open;
      if (mode) session.permissions.mode = mode;
      if (title) open.store.update(session.id, { title });
      open.identity.save();
      open.publishStatus();
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/sessions/{id}/replacement',
    summary: 'Replace the bot, provider or folder that a session has lost',
    body: z.strictObject({
      choice: z
        .string()
        .describe("One of the blocker's replacements, or a folder"),
    }),
    response: z.object({
      id: z.string().describe('The session to go on with'),
    }),
    async handle({ hub, params: { id }, body: { choice } }) {
      if ((await hub.snapshot(id)).blocker?.kind === 'folder')
        return { id: await hub.catalog.move(hub.stored(id), choice) };
      const open = await hub.find(id);
      await open.identity.replace(choice);
      const { bot, cwd } = open.status;
      await hub.catalog.add(open.session.id, { bot, cwd });
      open.publishStatus();
      return { id: open.session.id };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/sessions/{id}/changes',
    summary: 'Get all that a session has changed, file by file',
    response: views,
    async handle({ hub, params }) {
      const { session } = await hub.find(params.id);
      const diff = await commandIn(session, '/diff');
      if (!diff || session.busy)
        throw new HttpError(
          409,
          'The changes are shown when the turn has ended.',
        );
      return (await runCommand(session, diff)).views ?? [];
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/sessions/{id}',
    summary: 'Stop a session and archive it',
    handle: ({ hub, params }) => hub.archive(params.id),
  }),
];

function summaries(hub: Hub, archived: boolean): ChatSummary[] {
  const all = new Map<string, ChatSummary>();
  for (const { id, title, updatedAt, bot, ...rest } of hub.catalog.list()) {
    if (rest.archived === archived)
      all.set(id, { id, title, updatedAt, bot, busy: false, waiting: false });
  }
  for (const { session, status, usedAt } of archived ? [] : hub.sessions) {
    const { id, busy, requests } = session;
    const { title, bot } = status;
    const updatedAt = all.get(id)?.updatedAt ?? usedAt;
    const waiting = requests.pending.length > 0;
    all.set(id, { id, title, updatedAt, bot, busy, waiting });
  }
  return [...all.values()].sort((a, b) => b.updatedAt - a.updatedAt);
}

async function search(
  hub: Hub,
  archived: boolean,
  wanted: string,
): Promise<ChatSummary[]> {
  const stored = hub.catalog.list().filter((one) => one.archived === archived);
  const excerpts = new Map<string, string | undefined>();
  for await (const [{ id }, log] of hub.catalog.withLogs(stored))
    excerpts.set(id, excerptOf(log, wanted));
  return summaries(hub, archived).flatMap((one) => {
    if (one.title.toLowerCase().includes(wanted.toLowerCase())) return one;
    const excerpt = excerpts.get(one.id);
    return excerpt ? { ...one, excerpt } : [];
  });
}
