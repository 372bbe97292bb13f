import type { ComponentType } from 'react';
import { ChatPage } from './chat/index.tsx';
import { BotsPage } from './config/bots.tsx';
import { PlatformsPage } from './config/platforms.tsx';
import { ProvidersPage } from './config/providers.tsx';
import { WorkflowsPage } from './workflows/page.tsx';

export interface PageEntry {
  /** Such as `/bots`. The page also gets the paths below it: see `usePath`. */
  path: string;
  /** Its Chinese is in zh.ts. */
  label: string;
  Component: ComponentType;
}

/** In the order of the navigation. The first is the home page. */
export const PAGES: PageEntry[] = [
  { path: '/chat', label: 'Chat', Component: ChatPage },

  { path: '/workflows', label: 'Workflows', Component: WorkflowsPage },
  { path: '/providers', label: 'Providers', Component: ProvidersPage },
  { path: '/bots', label: 'Bots', Component: BotsPage },
  { path: '/platforms', label: 'Platforms', Component: PlatformsPage },
];
