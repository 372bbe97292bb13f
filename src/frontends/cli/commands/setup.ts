import type { Command } from 'commander';
import { UsageError } from '../../../platform/errors.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { EXIT_CODES } from '../../../protocol/report.ts';
import { loadConfig } from '../../../services/config/index.ts';

export function define(command: Command): void {
  command.action(setup);
}

async function setup(): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new UsageError(
      'Setup needs a terminal. Without one, set MINICODE_BASE_URL and MINICODE_MODEL, and check them with "minicode doctor".',
    );
  }
  await (await import('../run.ts')).offerVaultIfWanted();
  const { runWizard } = await import('../../setup/index.ts');
  const outcome = await runWizard(await loadConfig());
  if (outcome === 'demo') writeOut('To see the demo, run: minicode --demo');
  if (outcome === 'cancelled') process.exitCode = EXIT_CODES.interrupted;
}
