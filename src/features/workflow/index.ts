/**
 * Runs the workflows that `services/workflow/` has read and checked.
 *
 * prepare.ts resolves the inputs, and run.ts starts a turn in which engine.ts
 * takes the steps in order. run-log.ts records each finished step, so a resumed
 * run starts from the top and skips what the log already has.
 *
 * - control.ts, model-steps.ts, tool-steps.ts and pause.ts run the kinds of step.
 * - catalogue.ts finds a workflow by name; describe.ts words a run's progress.
 */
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
