/**
 * Runs the user's commands at Claude Code's hook events.
 *
 * table.ts reads which hooks can run, and events.ts ties each event to a hook of
 * the kernel. At an event, fire.ts picks the hooks that match, execute.ts runs
 * each, and verdict.ts reads its exit code and output.
 */
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Host } from '../../platform/host.ts';
import type { Config } from '../../services/config/index.ts';

export interface HookServices {
  config: Config;
  host: Host;
  transcriptPath(session: Session): string;
}

/** Claude Code's command hooks. Without any, none of their code is loaded. */
export function createHooksExtension(services: HookServices): Extension {
  const { layers, project } = services.config;
  const all = layers.flatMap(({ settings: { hooks }, root = project.root }) =>
    hooks ? [{ settings: hooks, root }] : [],
  );
  return {
    name: 'hooks',
    load: async () =>
      all.length > 0
        ? [(await import('./events.ts')).bindHooks(all, services)]
        : [],
  };
}
