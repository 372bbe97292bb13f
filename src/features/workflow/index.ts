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
        chinese: '运行工作流',
        run: async (args, session) =>
          (await import('./commands.ts')).startWorkflow(config, session, args),
      },
      {
        name: 'workflows',
        description: 'list the workflows and unfinished runs',
        chinese: '列出工作流和未完成的运行',
        anytime: true,
        run: async (_args, session) =>
          (await import('./commands.ts')).showWorkflows(config, session),
      },
    ],
  };
}
