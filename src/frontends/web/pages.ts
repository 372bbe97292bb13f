import type { ComponentType } from 'react';

export interface PageEntry {
  /** Such as `/bots`. The page also gets the paths below it: see `usePath`. */
  path: string;
  /** Its Chinese is in zh.ts. */
  label: string;
  Component: ComponentType;
}

/** In the order of the navigation. The first is the home page. */
export const PAGES: PageEntry[] = [];
