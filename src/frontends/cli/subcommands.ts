import type { Command } from 'commander';

interface Subcommand {
  name: string;
  summary: string;
  /** An action fails by throwing, or by setting `process.exitCode`. */
  load(): Promise<{ define(command: Command): void }>;
}

export const SUBCOMMANDS: readonly Subcommand[] = [
  {
    name: 'sessions',
    summary: "list, show, export or prune this project's sessions",
    load: () => import('./commands/sessions.ts'),
  },
  {
    name: 'trust',
    summary: "let this project's own configuration take effect",
    load: () => import('./commands/trust.ts'),
  },
  {
    name: 'undo',
    summary: 'restore what the last turn changed in this project',
    load: () => import('./commands/undo.ts'),
  },
];
