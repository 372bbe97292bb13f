import type { Command } from 'commander';
import { printable } from '../../../platform/clip.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import type { AuditEntry } from '../../../services/audit/trail.ts';
import { readTrail } from '../../../services/audit/verify.ts';
import { openDataFolder } from '../../../services/config/data-folder.ts';
import { printJson } from '../../print/output.ts';

interface Flags {
  verify?: true;
  json?: true;
}

export function define(command: Command): void {
  command
    .option('--verify', 'look for an edit or a gap')
    .option('--json', 'print JSON')
    .action(audit);
}

async function audit({ verify, json }: Flags): Promise<void> {
  const { folders } = await openDataFolder(process.env, { ephemeral: true });
  const { entries, problems } = readTrail(folders.dataDir);
  if (!verify) {
    for (const problem of problems) writeErr(problem);
    if (json) printJson(entries);
    else
      writeOut(entries.map(lineOf).join('\n') || 'The audit trail is empty.');
    return;
  }
  const ok = problems.length === 0;
  const last = entries.at(-1)?.hash ?? null;
  process.exitCode = ok ? 0 : 1;
  if (json) printJson({ ok, entries: entries.length, last, problems });
  else if (!ok)
    writeOut(['The audit trail is broken:', ...problems].join('\n  '));
  else if (!last) writeOut('The audit trail is empty.');
  else
    writeOut(
      `The audit trail is whole: ${entries.length} entries, of which the last has the hash ${last}.\nKeep that hash elsewhere: only it can show that the end was cut off, or all was written anew.`,
    );
}

function lineOf(entry: AuditEntry): string {
  const { time, user, machine, session, event, decision, source } = entry;
  const parts = [
    time,
    `${user}@${machine}`,
    session ?? '-',
    event,
    entry.agent,
    entry.tool,
    decision && `${decision} by ${source}`,
    entry.sandboxed && 'sandboxed',
    entry.ok === false && 'failed',
    entry.model,
    entry.server,
    (entry.accesses ?? entry.files)?.join(', '),
  ];
  return printable(parts.filter(Boolean).join('  ').replaceAll('\n', ' '));
}
