import type { Extension } from '../agent/extension.ts';
import { createCheckpointsExtension } from '../features/checkpoints/index.ts';
import { createFilesExtension } from '../features/files/index.ts';
import { createInstructionsExtension } from '../features/instructions/index.ts';
import { createInteractionExtension } from '../features/interaction/index.ts';
import { safety } from '../features/safety/index.ts';
import { createShellExtension } from '../features/shell/index.ts';
import type { Host } from '../platform/host.ts';
import type { Config } from '../services/config/index.ts';

/** The one list of features. Tools and prompt sections keep this order. */
export function createFeatures(host: Host, config: Config): Extension[] {
  return [
    createFilesExtension(host),
    createShellExtension(host, { shell: config.get((all) => all.shell) }),
    createInteractionExtension(),
    createCheckpointsExtension(host),
    safety,
    createInstructionsExtension(host, config.env.MINICODE_AGENT_INSTRUCTIONS),
  ];
}
