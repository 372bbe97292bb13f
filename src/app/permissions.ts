import type { Host } from '../platform/host.ts';
import { realPath } from '../platform/paths.ts';
import type { Config } from '../services/config/index.ts';
import { Permissions } from '../services/permission/permissions.ts';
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
  const approved = (): string[] =>
    readRecord<{ allow: string[] }>(approvedFile)?.allow ?? [];
  return new Permissions({
    mode:
      config.get((all) => all.permissions?.mode) ??
      policy.defaultMode(attended ? 'ask' : 'auto'),
    policy,
    rules: {
      allow: [...config.all((all) => all.permissions?.allow), ...approved()],
      ask: config.all((all) => all.permissions?.ask),
      deny: [...policy.deny, ...config.all((all) => all.permissions?.deny)],
    },
    places: {
      cwd,
      root: config.project.root,
      outerRoots: config.layers.flatMap(({ root }) => root ?? []),
      home: home && realPath(home),
      dataDir: realPath(dataDir),
      greenDir: green ? realPath(installDir) : undefined,
      readable: [outputDir],
    },
    hasSandbox: async () => (await sandbox.kind(cwd, outputDir)) !== undefined,
    saveRules: (rules) =>
      updateRecord<{ allow: string[] }>(approvedFile, (record) => ({
        allow: [...new Set([...(record?.allow ?? []), ...rules])],
      })),
  });
}
