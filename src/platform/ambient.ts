import type { Environment } from './host.ts';

/** This process's own surroundings, for a library call that was given none. */
export function ambient(): { env: Environment; cwd: string } {
  return { env: { ...process.env }, cwd: process.cwd() };
}
