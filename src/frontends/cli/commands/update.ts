import type { Command } from 'commander';
import { UsageError } from '../../../platform/errors.ts';
import { locateFolders } from '../../../platform/folders.ts';
import { writeOut } from '../../../platform/stdio.ts';

export function define(command: Command): void {
  command
    .requiredOption('--from <source>', 'a green folder, or its .tar.gz or .zip')
    .option('--force', 'take an older revision, or a pack of another name')
    .action(run);
}

async function run({
  from,
  force,
}: {
  from: string;
  force?: boolean;
}): Promise<void> {
  const { green, installDir } = locateFolders(process.env, { ephemeral: true });
  if (!green)
    throw new UsageError(
      `Only a green folder can be updated, and ${installDir} has no manifest.json.`,
    );
  const { update } = await import('../../../services/bundle/update.ts');
  await update(installDir, from, writeOut, { force });
}
