import * as z from 'zod';
import { perSession } from '../../../agent/extension.ts';
import type { Session } from '../../../agent/session.ts';
import { resolveInputs } from '../../../features/workflow/prepare.ts';
import { checkWorkflow } from '../../../services/workflow/check.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, HttpError, type Route } from '../route.ts';
import { RunFeed } from '../workflows/feed.ts';
import {
  createWorkflow,
  listWorkflows,
  readWorkflow,
  saveWorkflow,
  settingOf,
  workflowToRun,
} from '../workflows/files.ts';
import { runInto } from '../workflows/run.ts';

const name = z.string();
const text = z.string();
const hash = z.string().describe('As given when the file was read');
const origin = z.enum(['project', 'user', 'shipped']);
const file = z.object({ name, origin, text, hash, shadowed: z.boolean() });
const problem = z.object({
  line: z.int(),
  column: z.int(),
  path: z.string(),
  message: z.string(),
});
const runEvent = z.looseObject({ type: z.enum(['step', 'requests', 'end']) });
const runOf = perSession((): { feed?: RunFeed } => ({}));

export const workflowRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/workflows',
    summary: 'List the workflows',
    response: z.array(z.object({ name, origin, description: z.string() })),
    handle: async ({ hub }) =>
      (await listWorkflows(settingOf(hub))).map(
        ({ path: _path, ...entry }) => entry,
      ),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/workflows',
    summary: 'Create a workflow in the project',
    body: z.strictObject({ name, text }),
    response: file,
    async handle({ hub, body }) {
      await createWorkflow(settingOf(hub), body.name, body.text);
      return readWorkflow(settingOf(hub), body.name);
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/workflows/validate',
    summary: "Check a workflow's text",
    body: z.strictObject({ text }),
    response: z.object({ problems: z.array(problem) }),
    handle: ({ body }) => ({
      problems: checkWorkflow(body.text, 'workflow').problems,
    }),
  }),
  defineRoute({
    method: 'GET',
    path: '/api/workflows/{name}',
    summary: 'Read a workflow',
    response: file,
    handle: ({ hub, params }) => readWorkflow(settingOf(hub), params.name),
  }),
  defineRoute({
    method: 'PUT',
    path: '/api/workflows/{name}',
    summary: 'Save a workflow, unless its file has changed',
    body: z.strictObject({ text, hash }),
    response: file,
    async handle({ hub, params, body }) {
      await saveWorkflow(settingOf(hub), params.name, body.text, body.hash);
      return readWorkflow(settingOf(hub), params.name);
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/workflows/{name}/runs',
    summary: 'Run a workflow in a new session',
    body: z.strictObject({
      inputs: z.record(z.string(), z.string()).default({}),
      hash: hash.optional(),
    }),
    response: z.object({ id: z.string().describe('Also that of the session') }),
    async handle({ hub, params, body }) {
      const workflow = await workflowToRun(
        settingOf(hub),
        params.name,
        body.hash,
      );
      // Wrong inputs are refused before there is a session to leave behind.
      resolveInputs(workflow, body.inputs);
      const session = await hub.openSession();
      const feed = new RunFeed();
      runOf(session).feed = feed;
      runInto(feed, workflow, body.inputs, { session, config: hub.config });
      return { id: session.id };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/workflow-runs/{id}',
    summary: 'Get the state of a run',
    response: z.array(runEvent),
    handle: ({ hub, params }) => findRun(hub, params.id).feed.events,
  }),
  defineRoute({
    method: 'GET',
    path: '/api/workflow-runs/{id}/events',
    summary: "Watch a run: each step's latest state, then every change",
    streams: true,
    response: runEvent,
    handle: ({ hub, params }) =>
      new Response(findRun(hub, params.id).feed.stream(), {
        headers: { 'content-type': 'text/event-stream' },
      }),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/workflow-runs/{id}/stop',
    summary: 'Stop a run',
    handle: ({ hub, params }) => findRun(hub, params.id).session.interrupt(),
  }),
];

function findRun(hub: Hub, id: string): { session: Session; feed: RunFeed } {
  const session = hub.served.find((one) => one.session.id === id)?.session;
  const feed = session && runOf(session).feed;
  if (session && feed) return { session, feed };
  throw new HttpError(404, `There is no run "${id}".`);
}
