import type { Command } from 'commander';
import { App } from '../../../app/app.ts';
import { describe } from '../../../features/checkpoints/report.ts';
import { Store } from '../../../features/checkpoints/store.ts';
import { lastTurn, undoTurns } from '../../../features/checkpoints/undo.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { projectFolder } from '../../../services/store/projects.ts';
import { printJson } from '../../print/output.ts';

export function define(command: Command): void {
  command
    .option('--force', 'also restore files that have changed since the turn')
    .option('--json', 'print the result as JSON')
    .action(undo);
}

async function undo(flags: { force?: true; json?: true }): Promise<void> {
  const { stateDir, host } = new App(await loadConfig());
  const root = realPath(process.cwd());
  const store = new Store(root, projectFolder(stateDir, root), host);
  const report = await undoTurns(
    store,
    lastTurn(store),
    async () => (flags.force ? 'overwrite' : 'later'),
    flags.force,
  );
  if (flags.json) printJson(report);
  else writeOut(describe(report));
  process.exitCode = report.ok ? 0 : 1;
}
