import * as z from 'zod';
import { Toolbox } from '../../../agent/toolbox.ts';
import type { Bot } from '../../../protocol/bot.ts';
import { folderOf } from '../bot-session.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, type Route } from '../route.ts';

const fields = z.object({
  name: z.string().trim().min(1).max(100),
  prompt: z.string().max(100_000).optional(),
  provider: z.string().trim().max(200).optional(),
  model: z.string().trim().max(200).optional(),
  tools: z
    .array(z.string().regex(/^[\w*.-]+$/))
    .max(500)
    .optional(),
  cwd: z.string().trim().max(4096).optional(),
});
/** A misspelt `tools` must not give a bot them all. The path names the id. */
const botBody = z.strictObject({ ...fields.shape, id: z.string().optional() });
const botSchema = fields.extend({ id: z.string() });

export const botRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/bots',
    summary: 'List the bots',
    response: z.array(botSchema),
    handle: ({ hub }) => hub.bots.list(),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/bots',
    summary: 'Add a bot',
    body: botBody,
    response: botSchema,
    handle: ({ hub, body }) =>
      save(hub, { ...body, id: crypto.randomUUID().slice(0, 8) }),
  }),
  defineRoute({
    method: 'PUT',
    path: '/api/bots/{id}',
    summary: 'Replace a bot',
    body: botBody,
    response: botSchema,
    handle: ({ hub, params, body }) =>
      save(hub, { ...body, id: hub.bots.require(params.id).id }),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/bots/{id}',
    summary: 'Delete a bot',
    handle: ({ hub, params }) => hub.bots.remove(params.id),
  }),
  defineRoute({
    method: 'GET',
    path: '/api/tools',
    summary: 'List the tools',
    response: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        parameters: z.looseObject({}),
      }),
    ),
    handle({ hub }) {
      const box = toolboxOf(hub);
      return box.all.map(({ name }) => box.findSpec(name));
    },
  }),
];

async function save(hub: Hub, bot: Bot): Promise<Bot> {
  // Throws if there is no such folder.
  folderOf(bot, hub.cwd);
  await hub.bots.save(bot);
  return bot;
}

function toolboxOf({ app }: Hub): Toolbox {
  const fixed = app.extensions.flatMap(({ tools }) => tools ?? []);
  return new Toolbox({ fixed, later: () => [], hides: () => false });
}
