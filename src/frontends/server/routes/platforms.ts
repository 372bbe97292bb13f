import * as z from 'zod';
import {
  type Status,
  settingsSchema,
  statusSchema,
} from '../feishu/connection.ts';
import type { Hub } from '../hub.ts';
import { defineRoute, HttpError, type Route } from '../route.ts';

export const platformRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/platforms',
    summary: 'List the Feishu and Lark connections, with their state',
    response: z.array(statusSchema),
    handle: ({ hub }) => hub.platforms.list(),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/platforms',
    summary: 'Add a connection',
    body: settingsSchema,
    response: statusSchema,
    handle: async ({ hub, body }) => find(hub, await hub.platforms.add(body)),
  }),
  defineRoute({
    method: 'PUT',
    path: '/api/platforms/{id}',
    summary:
      'Change a connection. Its secret is kept unless the domain changes',
    body: settingsSchema,
    response: statusSchema,
    async handle({ hub, params, body }) {
      await hub.platforms.update(find(hub, params.id).id, body);
      return find(hub, params.id);
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/platforms/{id}',
    summary: 'Remove a connection',
    handle: ({ hub, params }) => hub.platforms.remove(find(hub, params.id).id),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/platforms/{id}/pairing',
    summary: 'Make a code that pairs one user',
    response: z.object({ code: z.string(), expiresAt: z.number() }),
    handle: ({ hub, params }) => hub.platforms.pair(find(hub, params.id).id),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/platforms/{id}/users/{userId}',
    summary: 'Unpair a user',
    handle: ({ hub, params }) =>
      hub.platforms.unpair(find(hub, params.id).id, params.userId),
  }),
];

function find(hub: Hub, id: string): Status {
  const found = hub.platforms.list().find((one) => one.id === id);
  if (!found) throw new HttpError(404, `There is no connection "${id}".`);
  return found;
}
