import * as z from 'zod';
import { needsUnlock, unlock } from '../../../services/config/key-storage.ts';
import { sealStick } from '../../../services/config/stick-keys.ts';
import { adding, choosing, editing, removing } from '../providers/changes.ts';
import { listProviders } from '../providers/list.ts';
import {
  newProvider,
  passphrase,
  providerEdit,
  providerList,
  report,
} from '../providers/schemas.ts';
import { importModels, testProvider } from '../providers/trial.ts';
import { Writer } from '../providers/writer.ts';
import { defineRoute, type Route } from '../route.ts';
import { uses } from '../schemas.ts';
import { usesOfProvider } from '../uses.ts';

export function providerRoutes(): Route[] {
  const writer = new Writer();
  return [
    defineRoute({
      method: 'GET',
      path: '/api/providers',
      summary: 'List the providers and presets. Keys are never shown.',
      response: providerList,
      handle: ({ hub }) => listProviders(hub.config),
    }),
    defineRoute({
      method: 'POST',
      path: '/api/providers',
      summary: 'Add a provider from a preset or an address',
      body: newProvider,
      response: providerList,
      handle: ({ hub, body }) =>
        writer.save(hub, (config) => adding(config, body)),
    }),
    defineRoute({
      method: 'PATCH',
      path: '/api/providers/{name}',
      summary: 'Edit a provider. A new origin drops its key and headers.',
      body: providerEdit,
      response: providerList,
      handle: ({ hub, params, body }) =>
        writer.save(hub, (config) => editing(config, params.name, body)),
    }),
    defineRoute({
      method: 'DELETE',
      path: '/api/providers/{name}',
      summary: 'Remove a provider and its key',
      response: providerList,
      handle: ({ hub, params }) =>
        writer.save(hub, (config) => removing(config, params.name)),
    }),
    defineRoute({
      method: 'GET',
      path: '/api/providers/{name}/uses',
      summary: 'Name the bots, chats and connections that use a provider',
      response: uses,
      handle: ({ hub, params }) => usesOfProvider(hub, params.name),
    }),
    defineRoute({
      method: 'POST',
      path: '/api/providers/{name}/default',
      summary: 'Make a provider the default',
      response: providerList,
      handle: ({ hub, params }) =>
        writer.save(hub, (config) => choosing(config, params.name)),
    }),
    defineRoute({
      method: 'POST',
      path: '/api/providers/{name}/models',
      summary: 'Import the chat models that a provider lists',
      response: report,
      handle: ({ hub, params }) => writer.learn(hub, params.name, importModels),
    }),
    defineRoute({
      method: 'POST',
      path: '/api/providers/{name}/test',
      summary: 'Ask the provider’s model for a reply and a tool call',
      response: report,
      handle: ({ hub, params, request }) =>
        writer.learn(hub, params.name, (config, name) =>
          testProvider(config, name, request.signal),
        ),
    }),
    defineRoute({
      method: 'GET',
      path: '/api/unlock',
      summary: 'Say whether sealed secrets wait for the passphrase',
      response: z.object({ locked: z.boolean() }),
      handle: ({ hub }) => ({ locked: needsUnlock(hub.config) }),
    }),
    defineRoute({
      method: 'POST',
      path: '/api/unlock',
      summary: 'Open all sealed secrets, and start what waited for them',
      body: z.strictObject({ passphrase }),
      response: providerList,
      async handle({ hub, body }) {
        const wasLocked = needsUnlock(hub.config);
        unlock(hub.config, body.passphrase);
        await sealStick(hub.config);
        await hub.reload(wasLocked);
        // An MCP server whose key was sealed starts when its session opens again.
        if (wasLocked) await hub.closeResting();
        return listProviders(hub.config);
      },
    }),
  ];
}
