import * as z from 'zod';
import { MODES } from '../../services/permission/modes.ts';

// The protocol's types, as the OpenAPI document shows them.

const view = z.looseObject({ kind: z.string() });

export const views = z.array(view);

export const message = z.looseObject({
  role: z.enum(['user', 'assistant', 'tool']),
  parts: z.array(
    z.looseObject({
      type: z.enum(['text', 'image', 'reasoning', 'call']),
      text: z.string().optional(),
    }),
  ),
});

export const pendingRequest = z.object({
  id: z.string(),
  title: z.string(),
  detail: z.string().optional(),
  view: view.optional(),
  choices: z.array(
    z.object({
      id: z.string(),
      label: z.string(),
      detail: z.string().optional(),
      takesText: z.literal(true).optional(),
    }),
  ),
  callId: z.string().optional(),
  call: z.object({ tool: z.string(), input: z.looseObject({}) }).optional(),
});

export const sessionStatus = z.object({
  title: z.string(),
  bot: z.string(),
  botName: z.string().optional(),
  cwd: z.string(),
  model: z.string(),
  provider: z.string().optional(),
  mode: z.enum(MODES),
  modes: z.array(z.enum(MODES)).describe('Those that the policy allows'),
  busy: z.boolean(),
  running: z.array(z.string()).describe('Slash commands that have not ended'),
  queued: z.array(z.string()).describe('Prompts that the model has not seen'),
  background: z.array(z.object({ id: z.string(), command: z.string() })),
  context: z.looseObject({
    tokens: z.number(),
    basis: z.string(),
    window: z.number(),
  }),
  archived: z.boolean(),
  blocker: z
    .object({
      kind: z.enum(['bot', 'provider', 'locked', 'folder']),
      message: z.string(),
      replacements: pendingRequest.shape.choices,
    })
    .optional()
    .describe('Why the session cannot go on'),
});

export const uses = z.object({
  bots: z.array(z.string()),
  chats: z.array(z.string()),
  connections: z.array(z.string()),
});

export const sessionEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('turn_start') }),
  z.object({
    type: z.literal('delta'),
    delta: z.looseObject({
      kind: z.enum(['text', 'reasoning', 'call', 'waiting', 'restart']),
      text: z.string().optional(),
    }),
  }),
  z.object({ type: z.literal('message'), message }),
  z.object({
    type: z.literal('tool'),
    callId: z.string(),
    name: z.string(),
    title: z.string(),
    view: view.optional(),
  }),
  z.object({ type: z.literal('request'), request: pendingRequest }),
  z.object({ type: z.literal('request_closed'), id: z.string() }),
  z.object({
    type: z.literal('notice'),
    level: z.enum(['info', 'warning', 'error']),
    text: z.string(),
  }),
  z.object({
    type: z.literal('turn_end'),
    result: z.looseObject({
      stopReason: z.string(),
      text: z.string(),
      error: z.string().optional(),
    }),
  }),
  z.object({ type: z.literal('status'), status: sessionStatus }),
  z.object({
    type: z.literal('command'),
    command: z.string(),
    text: z.string().optional(),
    views: views.optional(),
    failed: z.literal(true).optional(),
  }),
  z.object({
    type: z.literal('refused'),
    callId: z.string(),
    view: view.optional(),
  }),
  z.object({ type: z.literal('reset') }),
]);
