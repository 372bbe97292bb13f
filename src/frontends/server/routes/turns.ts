import * as z from 'zod';
import { backgroundJobs } from '../../../features/shell/jobs.ts';
import { attachmentSchema, partsOf } from '../attachments.ts';
import { takeInput } from '../input.ts';
import { defineRoute, HttpError, type Route } from '../route.ts';
import { pendingRequest, sessionEvent, views } from '../schemas.ts';

const promptSchema = z
  .strictObject({
    text: z.string().max(2 ** 20),
    attachments: z.array(attachmentSchema).max(20).default([]),
    confirm: z
      .boolean()
      .optional()
      .describe(
        '/undo, /redo and /rewind first ask, in a request, whether to go on',
      ),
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
          attachmentsUnused: z
            .literal(true)
            .optional()
            .describe('The command sent the model nothing'),
        })
        .optional(),
    }),
    async handle({ hub, params, body }) {
      const open = await hub.find(params.id);
      open.calls++;
      try {
        const attached = await partsOf(body.attachments);
        return await takeInput(hub, open, {
          text: body.text,
          attached,
          isProgram: !body.confirm,
        });
      } finally {
        open.calls--;
      }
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
    method: 'DELETE',
    path: '/api/sessions/{id}/background/{jobId}',
    summary: 'Stop a background command',
    async handle({ hub, params }) {
      const { session } = await hub.find(params.id);
      const job = backgroundJobs(session).get(params.jobId);
      if (!job)
        throw new HttpError(404, 'There is no such background command.');
      await job.stop('Stopped by the user');
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/requests',
    summary: 'List the approvals and questions that wait, in all sessions',
    response: z.array(pendingRequest.extend({ sessionId: z.string() })),
    handle: ({ hub }) =>
      hub.sessions.flatMap(({ session: { id, requests } }) =>
        requests.pending.map((request) => ({ ...request, sessionId: id })),
      ),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/sessions/{id}/requests/{requestId}',
    summary: 'Answer an approval or a question',
    body: z.strictObject({ choice: z.string(), text: z.string().optional() }),
    async handle({ hub, params, body }) {
      const { session, identity } = await hub.find(params.id);
      const { requests } = session;
      const asked = requests.pending.find(({ id }) => id === params.requestId);
      if (!asked) throw new HttpError(404, 'That request waits for no answer.');
      const choices = asked.choices.map(({ id }) => id);
      if (!choices.includes(body.choice))
        throw new HttpError(400, `The choices are: ${choices.join(', ')}.`);
      // Words are for the model, so like a prompt they wait until it can be asked.
      if (body.text && identity.blocker)
        throw new HttpError(409, identity.blocker.message);
      requests.answer(asked.id, body);
    },
  }),
];
