import type { Host } from '../platform/host.ts';
import { realPath } from '../platform/paths.ts';
import { hookScripts } from '../services/config/hook-scripts.ts';
import type { Config } from '../services/config/index.ts';
import { configuredOpenings } from '../services/config/openings.ts';
import {
  type Approvals,
  Permissions,
} from '../services/permission/permissions.ts';
import { projectPath } from '../services/storage/layout.ts';
import { readRecord, updateRecord } from '../services/storage/records.ts';

interface Where {
  cwd: string;
  projectDir: string;
  outputDir: string;
  attended: boolean;
}

/** A session's permissions: the configured ones, and what the user approved. */
export function createPermissions(
  config: Config,
  { sandbox }: Host,
  { cwd, projectDir, outputDir, attended }: Where,
): Permissions {
  const { home, dataDir, installDir, green } = config.folders;
  const { policy } = config;
  const approvedFile = projectPath(projectDir, 'approvals');
  const approved = readRecord<Approvals>(approvedFile) ?? {};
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
  return new Permissions({
    mode:
      config.get((all) => all.permissions?.mode) ??
      policy.defaultMode(attended ? 'ask' : 'auto'),
    policy,
    rules: {
      allow: [
        ...config.all((all) => all.permissions?.allow),
        ...(approved.allow ?? []),
      ],
      sandboxed: approved.sandboxed,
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
    save: (more) =>
      updateRecord<Approvals>(approvedFile, (record) => ({
        allow: joined(record?.allow, more.allow),
        sandboxed: joined(record?.sandboxed, more.sandboxed),
        openings: joined(record?.openings, more.openings),
      })),
  });
}

function joined<T>(earlier: readonly T[] = [], more: readonly T[] = []): T[] {
  return [
    ...earlier,
    ...more.filter(
      (one) => !earlier.some((other) => Bun.deepEquals(one, other)),
    ),
  ];
}
