/**
 * Runs the user's commands at Claude Code's hook events.
 *
 * table.ts reads which hooks can run, and events.ts ties each event to a hook of
 * the kernel. At an event, fire.ts picks the hooks that match, execute.ts runs
 * each, and verdict.ts reads its exit code and output. rewrites.ts tells the model
 * of the files that a hook has changed.
 */

import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Host } from '../../platform/host.ts';
import type { Config } from '../../services/config/index.ts';
import { withSettingsEnv } from '../../services/config/settings-env.ts';

export interface HookServices {
  config: Config;
  host: Host;
  transcriptPath(session: Session): string;
}

/** Claude Code's command hooks. Without any, none of their code is loaded. */
export function createHooksExtension(services: HookServices): Extension {
  const { layers, project, policy } = services.config;
  const given = layers.filter(({ settings }) => settings.hooks);
  // A hook runs outside the sandbox, so where that is required only the team's may.
  const barred = given.filter(
    ({ kind }) => policy.requireSandbox && kind !== 'baked',
  );
  const all = given.flatMap((layer) => {
    const { settings, root = project.root } = layer;
    return settings.hooks && !barred.includes(layer)
      ? [{ settings: settings.hooks, root }]
      : [];
  });
  const host = withSettingsEnv(services.host, services.config);
  return {
    name: 'hooks',
    load: async () =>
      all.length > 0
        ? [(await import('./events.ts')).bindHooks(all, { ...services, host })]
        : [],
    onSessionStart(session) {
      for (const { path = 'the options' } of barred)
        session.notify(
          'warning',
          `The policy requires the sandbox, so the hooks in ${path} do not run.`,
        );
    },
  };
}
