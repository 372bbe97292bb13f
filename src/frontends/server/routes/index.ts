import { describeApi } from '../openapi.ts';
import { defineRoute, type Route } from '../route.ts';
import { botRoutes } from './bots.ts';
import { platformRoutes } from './platforms.ts';
import { providerRoutes } from './providers.ts';
import { sessionRoutes } from './sessions.ts';
import { turnRoutes } from './turns.ts';
import { workflowRoutes } from './workflows.ts';

/** The one list of routes. The first that matches a request answers it. */
export const ROUTES: readonly Route[] = [
  ...sessionRoutes,
  ...turnRoutes,
  ...providerRoutes(),
  ...botRoutes,
  ...platformRoutes,
  ...workflowRoutes,
  defineRoute({
    method: 'GET',
    path: '/api/openapi.json',
    summary: 'Describe this API',
    handle: () => describeApi(ROUTES),
  }),
];
