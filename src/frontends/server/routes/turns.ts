import * as z from 'zod';
import { submit } from '../../../agent/submit.ts';
import { messageOf } from '../../../platform/errors.ts';
import { attachmentSchema, partsOf } from '../attachments.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, HttpError, type Route } from '../route.ts';
import { pendingRequest, sessionEvent, views } from '../schemas.ts';
import type { Served } from '../served.ts';

const promptSchema = z
  .strictObject({
    text: z.string().max(2 ** 20),
    attachments: z.array(attachmentSchema).max(20).default([]),
  })
  .refine(
    ({ text, attachments }) => text.trim() || attachments.length > 0,
    'The prompt is empty.',
  );

export const turnRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/api/sessions/{id}/prompts',
    summary: 'Start or steer a turn, or run a slash command',
    body: promptSchema,
    maxBodyMib: 32,
    response: z.object({
      outcome: z
        .object({
          text: z.string().optional(),
          views: views.optional(),
          sessionId: z.string().optional(),
        })
        .optional(),
    }),
    async handle({ hub, params, body }) {
      const served = await hub.find(params.id);
      served.calls++;
      return takePrompt(hub, served, body).finally(() => served.calls--);
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/sessions/{id}/events',
    summary: "Follow a session's events",
    query: { after: 'The last event seen. Last-Event-ID comes before it.' },
    response: sessionEvent,
    streams: true,
    async handle({ hub, params, query, request }) {
      const after = request.headers.get('last-event-id') || query.get('after');
      if (after && !/^\d+$/.test(after))
        throw new HttpError(400, 'A cursor is a whole number.');
      const { feed } = await hub.find(params.id);
      return feed.respond(after ? Number(after) : undefined);
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/sessions/{id}/interrupt',
    summary: 'Stop the turn that is running',
    handle: async ({ hub, params }) => (await hub.find(params.id)).interrupt(),
  }),
  defineRoute({
    method: 'GET',
    path: '/api/requests',
    summary: 'List the approvals and questions that wait, in all sessions',
    response: z.array(pendingRequest.extend({ sessionId: z.string() })),
    handle: ({ hub }) =>
      hub.served.flatMap(({ session: { id, requests } }) =>
        requests.pending.map((request) => ({ ...request, sessionId: id })),
      ),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/sessions/{id}/requests/{requestId}',
    summary: 'Answer an approval or a question',
    body: z.strictObject({ choice: z.string(), text: z.string().optional() }),
    async handle({ hub, params, body }) {
      const { requests } = (await hub.find(params.id)).session;
      const asked = requests.pending.find(({ id }) => id === params.requestId);
      if (!asked) throw new HttpError(404, 'That request waits for no answer.');
      const choices = asked.choices.map(({ id }) => id);
      if (!choices.includes(body.choice))
        throw new HttpError(400, `The choices are: ${choices.join(', ')}.`);
      requests.answer(asked.id, body);
    },
  }),
];

async function takePrompt(
  hub: Hub,
  served: Served,
  { text, attachments }: z.infer<typeof promptSchema>,
): Promise<object> {
  const attached = await partsOf(attachments);
  if (!hub.served.includes(served))
    throw new HttpError(409, 'The session has just been closed.');
  const { command } = await submit(
    served.session,
    { text, attached },
    {
      async afterCommand({ action, session }) {
        if (action)
          throw new Error('That command works only in the terminal UI.');
        if (session) await hub.follow(served, session);
      },
    },
  ).catch((error) => {
    throw error instanceof HttpError
      ? error
      : new HttpError(400, messageOf(error));
  });
  if (!command) return {};
  const { views, session } = command;
  return { outcome: { text: command.text, views, sessionId: session?.id } };
}
