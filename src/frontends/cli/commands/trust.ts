import type { Command } from 'commander';
import { locateFolders, requireWritable } from '../../../platform/folders.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { Project } from '../../../services/config/project.ts';
import { printJson } from '../../print/output.ts';

interface Flags {
  revoke?: boolean;
  status?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .option('--revoke', 'withdraw trust')
    .option('--status', 'only say whether it is trusted')
    .option('--json', 'print JSON')
    .action(trust);
}

async function trust({ revoke, status, json }: Flags): Promise<void> {
  const folders = locateFolders(process.env);
  const project = new Project(realPath(process.cwd()), folders);
  if (!status) {
    requireWritable(folders);
    await project.setTrusted(!revoke);
  }
  const trusted = status ? project.trusted : !revoke;
  const files = Object.keys(project.files);
  if (json) return printJson({ root: project.root, trusted, files });
  const verdict = trusted
    ? 'is trusted, until one of these files changes'
    : 'is not trusted';
  const list =
    files.length > 0 ? files : ['(it has no configuration of its own)'];
  writeOut([`${project.root} ${verdict}:`, ...list].join('\n  '));
}
