import type { Host } from '../platform/host.ts';
import { realPath } from '../platform/paths.ts';
import { hookScripts } from '../services/config/hook-scripts.ts';
import type { Config } from '../services/config/index.ts';
import { configuredOpenings } from '../services/config/openings.ts';
import { Permissions } from '../services/permission/permissions.ts';
import { literal } from '../services/permission/rule.ts';
import { ApprovalStore } from './approvals.ts';

interface Where {
  cwd: string;
  /** In place of the data folder, in a run that keeps nothing. */
  stateDir?: string;
  projectDir: string;
  outputDir: string;
  attended: boolean;
}

/** A session's permissions: the configured ones, and what the user approved. */
export function createPermissions(
  config: Config,
  { sandbox }: Host,
  { cwd, stateDir, projectDir, outputDir, attended }: Where,
): Permissions {
  const { home, dataDir, installDir, green } = config.folders;
  const { policy } = config;
  const store = new ApprovalStore(cwd, projectDir, {
    dataDir: realPath(dataDir),
    stateDir: stateDir ?? realPath(dataDir),
  });
  const approved = store.read();
  const places = {
    cwd,
    root: config.project.root,
    outerRoots: config.layers.flatMap(({ root }) => root ?? []),
    added: [],
    scripts: hookScripts(config, cwd),
    home: home && realPath(home),
    dataDir: realPath(dataDir),
    greenDir: green ? realPath(installDir) : undefined,
    readable: [outputDir],
  };
  // Only the flag is the user's word for this very run and project.
  const check =
    config.layers.find(({ kind }) => kind === 'flags')?.settings.check ||
    undefined;
  return new Permissions({
    check,
    mode:
      config.get((all) => all.permissions?.mode) ??
      policy.defaultMode(attended ? 'ask' : 'auto'),
    policy,
    rules: {
      allow: [
        ...config.all((all) => all.permissions?.allow),
        ...(approved.allow ?? []),
      ],
      sandboxed: [
        ...(approved.sandboxed ?? []),
        ...(check ? [`Bash(${literal(check)})`] : []),
      ],
      ask: config.all((all) => all.permissions?.ask),
      deny: [...policy.deny, ...config.all((all) => all.permissions?.deny)],
    },
    openings: [
      ...configuredOpenings(config, cwd),
      ...(approved.openings ?? []),
    ],
    places,
    sandbox: {
      outputDir,
      exists: async (scope) => (await sandbox.kind(scope)) !== undefined,
      reservedPorts: async () =>
        (await import('./reserved-ports.ts')).reservedPorts(config),
    },
    save: (more) => store.add(more),
  });
}
