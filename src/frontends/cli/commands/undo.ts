import type { Command } from 'commander';
import { App } from '../../../app/app.ts';
import {
  type Action,
  auditEventOf,
  describe,
} from '../../../features/checkpoints/report.ts';
import { Store } from '../../../features/checkpoints/store.ts';
import {
  type Decide,
  lastTurn,
  redo,
  undoTurns,
} from '../../../features/checkpoints/undo.ts';
import { messageOf } from '../../../platform/errors.ts';
import { requireWritable } from '../../../platform/folders.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { AuditTrail } from '../../../services/audit/trail.ts';
import { loadConfig } from '../../../services/config/index.ts';
import {
  projectFolder,
  rememberProject,
} from '../../../services/store/projects.ts';
import { printJson } from '../../print/output.ts';

interface Flags {
  force?: true;
  json?: true;
}

/** Serves `undo` and `redo`. */
export function define(command: Command): void {
  command
    .option('--force', 'also restore files that have changed since')
    .option('--json', 'print the result as JSON')
    .action((flags: Flags) => run(command.name() as Action, flags));
}

async function run(action: Action, { force, json }: Flags): Promise<void> {
  const config = await loadConfig();
  requireWritable(config.folders);
  const { stateDir, host } = new App(config);
  const root = realPath(process.cwd());
  const projectDir = projectFolder(stateDir, root);
  const store = new Store({ root, projectDir }, host);
  const decide: Decide = async () => (force ? 'overwrite' : 'later');
  const report =
    action === 'undo'
      ? await undoTurns(store, await lastTurn(store), decide, force)
      : await redo(store, decide, { giveUp: force });
  if (report.turns.length > 0) {
    // On FAT a project is known only by its files, which have just changed.
    rememberProject(stateDir, root, projectDir);
    await new AuditTrail(config.folders)
      .record({
        ...auditEventOf(report, action),
        project: root,
      })
      .catch((error) =>
        writeErr(`The audit trail cannot be written: ${messageOf(error)}`),
      );
  }
  if (json) printJson(report);
  else writeOut(describe(report, action));
  process.exitCode = report.ok ? 0 : 1;
}
