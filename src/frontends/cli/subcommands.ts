import type { Command } from 'commander';

interface Subcommand {
  name: string;
  summary: string;
  /** An action fails by throwing, or by setting `process.exitCode`. */
  load(): Promise<{ define(command: Command): void }>;
}

export const SUBCOMMANDS: readonly Subcommand[] = [
  {
    name: 'setup',
    summary: 'choose a model, and prove that it works',
    load: () => import('./commands/setup.ts'),
  },
  {
    name: 'doctor',
    summary: 'check the configuration, the model and the machine',
    load: () => import('./commands/doctor.ts'),
  },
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
  {
    name: 'redo',
    summary: 'take the last undo back',
    load: () => import('./commands/undo.ts'),
  },
  {
    name: 'vault',
    summary: 'encrypt the data folder, or change its passphrase',
    load: () => import('./commands/vault.ts'),
  },
  {
    name: 'audit',
    summary: 'print or verify the record of calls and decisions',
    load: () => import('./commands/audit.ts'),
  },
  {
    name: 'forget',
    summary: 'delete all that is stored about a project',
    load: () => import('./commands/forget.ts'),
  },
  {
    name: 'mcp',
    summary: 'list, add and log in to MCP servers',
    load: () => import('./commands/mcp.ts'),
  },
  {
    name: 'skills',
    summary: 'list, add and remove skills',
    load: () => import('./commands/skills.ts'),
  },
  {
    name: 'workflow',
    summary: 'list, validate, run and resume workflows',
    load: () => import('./commands/workflow.ts'),
  },
  {
    name: 'memory',
    summary: 'add, list, search and forget memories',
    load: () => import('./commands/memory.ts'),
  },
  {
    name: 'kb',
    summary: 'index and search documents',
    load: () => import('./commands/kb.ts'),
  },
  {
    name: 'serve',
    summary: 'serve the web UI and the HTTP API',
    load: () => import('./commands/serve.ts'),
  },
  {
    name: 'acp',
    summary: 'serve the Agent Client Protocol to an editor',
    load: () => import('./commands/acp.ts'),
  },
  {
    name: 'pack',
    summary: 'make a new green folder for a team',
    load: () => import('./commands/pack.ts'),
  },
  {
    name: 'verify',
    summary: "check this folder's files and signature",
    load: () => import('./commands/verify.ts'),
  },
  {
    name: 'update',
    summary: 'update this folder from a newer one',
    load: () => import('./commands/update.ts'),
  },
  {
    name: 'completion',
    summary: 'print a completion script: bash, zsh, fish or powershell',
    load: () => import('./commands/completion.ts'),
  },
];
