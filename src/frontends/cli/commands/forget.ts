import { resolve } from 'node:path';
import type { Command } from 'commander';
import { forgetProject } from '../../../app/retention.ts';
import { requireWritable } from '../../../platform/folders.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { openDataFolder } from '../../../services/config/data-folder.ts';
import { projectFolder } from '../../../services/store/projects.ts';

export function define(command: Command): void {
  command
    .argument('<dir>', "the project's folder, which need not exist any more")
    .action(forget);
}

async function forget(dir: string): Promise<void> {
  const { folders } = await openDataFolder(process.env);
  requireWritable(folders);
  const [dataDir, project] = [folders.dataDir, resolve(dir)].map(realPath) as [
    string,
    string,
  ];
  writeOut(
    forgetProject(dataDir, projectFolder(dataDir, project))
      ? `Deleted the sessions, checkpoints, memories, trust and approvals of ${project}. Its own files, the knowledge base and the audit trail are as they were.`
      : `Nothing is stored about ${project}.`,
  );
}
