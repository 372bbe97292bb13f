import type { Extension } from '../../agent/extension.ts';
import type { Config } from '../../services/config/index.ts';

export function createWorkflowExtension(config: Config): Extension {
  return {
    name: 'workflow',
    commands: [
      {
        name: 'workflow',
        usage: 'NAME [KEY=VALUE…]',
        description: 'run a workflow',
        run: async (args, session) =>
          (await import('./commands.ts')).startWorkflow(config, session, args),
      },
      {
        name: 'workflows',
        description: 'list the workflows and unfinished runs',
        anytime: true,
        run: async (_args, session) =>
          (await import('./commands.ts')).showWorkflows(config, session),
      },
    ],
  };
}
