import * as z from 'zod';
import { toolSpecs } from '../../../features/workflow/tools.ts';
import { checkWorkflow } from '../../../services/workflow/check.ts';
import { defineRoute, type Route } from '../route.ts';
import {
  createWorkflow,
  listWorkflows,
  readWorkflow,
  saveWorkflow,
  settingOf,
  workflowToRun,
} from '../workflows/files.ts';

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
const started = z.object({
  id: z.string().describe('That of the session. It also finds the run.'),
  runId: z.string(),
});
const runSummary = z.object({
  runId: z.string(),
  sessionId: z.string().optional(),
  workflow: z.string(),
  file: z.object({ name, hash }).optional(),
  startedAt: z.number(),
  status: z.enum(['running', 'succeeded', 'failed', 'paused', 'interrupted']),
  mode: z.string().optional(),
  flags: z
    .array(z.string())
    .describe('The rules and openings that a resume keeps'),
  repeats: z.array(z.string()).describe('The steps that a resume runs again'),
});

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
    async handle({ hub: { app }, body }) {
      await app.loadExtensions();
      const tools = toolSpecs(app.extensions);
      return { problems: checkWorkflow(body.text, 'workflow', tools).problems };
    },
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
    response: started,
    async handle({ hub, params, body }) {
      const { workflow, file } = await workflowToRun(
        settingOf(hub),
        params.name,
        body.hash,
      );
      const run = await hub.runs.start(workflow, body.inputs, file);
      hub.changes.publish('/api/workflow-runs');
      return run;
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/workflow-runs',
    summary: "List the project's latest runs, newest first",
    response: z.array(runSummary),
    handle: ({ hub }) => hub.runs.list(),
  }),
  defineRoute({
    method: 'GET',
    path: '/api/workflow-runs/{id}',
    summary: 'Get the state of a run',
    response: z.array(runEvent),
    handle: ({ hub, params }) => hub.runs.feed(params.id).events,
  }),
  defineRoute({
    method: 'GET',
    path: '/api/workflow-runs/{id}/events',
    summary: "Watch a run: each step's latest state, then every change",
    streams: true,
    response: runEvent,
    handle: ({ hub, params }) =>
      new Response(hub.runs.feed(params.id).stream(), {
        headers: { 'content-type': 'text/event-stream' },
      }),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/workflow-runs/{id}/stop',
    summary: 'Stop a run',
    handle: ({ hub, params }) => hub.runs.stop(params.id),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/workflow-runs/{id}/resume',
    summary: 'Go on with a run, under the permissions that it began with',
    response: started,
    handle: ({ hub, params }) => hub.runs.resume(params.id),
  }),
];
