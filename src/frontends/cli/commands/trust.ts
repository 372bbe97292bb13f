import type { Command } from 'commander';
import { requireWritable } from '../../../platform/folders.ts';
import { isCarried } from '../../../platform/media.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { openDataFolder } from '../../../services/config/data-folder.ts';
import { HostSettings } from '../../../services/config/host-settings.ts';
import { Project } from '../../../services/config/project.ts';
import { printJson } from '../../print/output.ts';

interface Flags {
  revoke?: boolean;
  status?: boolean;
  host?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .option('--revoke', 'withdraw trust')
    .option('--status', 'only say whether it is trusted')
    .option('--host', "only this computer's Claude Code settings")
    .option('--json', 'print JSON')
    .action(trust);
}

async function trust({ revoke, status, host, json }: Flags): Promise<void> {
  const { folders } = await openDataFolder(process.env);
  const cwd = realPath(process.cwd());
  const computer = await HostSettings.read(folders, process.env);
  if (!status) {
    requireWritable(folders);
    // A stick may be in somebody else's computer, whose hooks and rules nobody meant.
    if (host || revoke || !isCarried(folders.vault ?? folders.dataDir))
      await computer.setTrusted(!revoke);
    if (!host) await new Project(cwd, folders).setTrusted(!revoke);
  }
  const { root, trusted, files: hashes } = new Project(cwd, folders);
  const files = Object.keys(hashes);
  const hostFiles = computer.status();
  if (json) return printJson({ root, trusted, files, host: hostFiles });
  const verdict = trusted
    ? 'is trusted, until one of these files changes'
    : 'is not trusted';
  const list =
    files.length > 0 ? files : ['(it has no configuration of its own)'];
  if (!host) writeOut([`${root} ${verdict}:`, ...list].join('\n  '));
  for (const one of hostFiles)
    writeOut(
      one.trusted
        ? `${one.path} is trusted.`
        : `${one.path} is not trusted. "minicode trust --host" trusts it.`,
    );
  if (host && hostFiles.length === 0)
    writeOut('This computer has no Claude Code settings that need trust.');
}
