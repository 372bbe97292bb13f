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
  const all = services.config.all(({ hooks }) => hooks && [hooks]);
  return {
    name: 'hooks',
    load: async () =>
      all.length > 0
        ? [(await import('./events.ts')).bindHooks(all, services)]
        : [],
  };
}
