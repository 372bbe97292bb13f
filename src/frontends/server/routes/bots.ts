import * as z from 'zod';
import { providerNames } from '../../../app/identity/servers.ts';
import { toolSpecs } from '../../../features/workflow/tools.ts';
import { UsageError } from '../../../platform/errors.ts';
import { type Bot, DEFAULT_BOT } from '../../../protocol/bot.ts';
import { findPreset } from '../../../services/llm/presets.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, type Route } from '../route.ts';
import { uses } from '../schemas.ts';
import { usesOfBot } from '../uses.ts';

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
  preset: z
    .literal(true)
    .optional()
    .describe('Set by the server: `provider` names a preset'),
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
      save(hub, { ...body, id: hub.requireBot(params.id).id }),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/bots/{id}',
    summary: 'Delete a bot. What used it stops until it is given another.',
    response: uses,
    async handle({ hub, params: { id } }) {
      if (id === DEFAULT_BOT)
        throw new UsageError('The default bot cannot be deleted.');
      const affected = await usesOfBot(hub, id);
      await hub.bots.remove(id);
      await hub.refresh();
      return affected;
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/bots/{id}/uses',
    summary: 'Name the chats and connections that use a bot',
    response: uses,
    handle: ({ hub, params }) => usesOfBot(hub, params.id),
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
        companions: z
          .array(z.string())
          .optional()
          .describe('Tools that come with it'),
      }),
    ),
    async handle({ hub: { app } }) {
      await app.loadExtensions();
      return toolSpecs(app.extensions);
    },
  }),
];

async function save(hub: Hub, given: Bot): Promise<Bot> {
  // Throws if there is no such folder.
  hub.catalog.folder(given.cwd);
  const bot = { ...given, preset: namesPreset(hub, given) || undefined };
  await hub.bots.save(bot);
  await hub.refresh();
  return bot;
}

/** The name of a removed provider stays just that, though a preset may share it. */
function namesPreset({ bots, config }: Hub, { id, provider }: Bot): boolean {
  if (!provider || providerNames(config).includes(provider)) return false;
  const before = bots.get(id);
  if (before?.provider === provider) return Boolean(before.preset);
  if (findPreset(provider)) return true;
  throw new UsageError(`There is no provider "${provider}".`);
}
