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
  const problems: string[] = [];
  const entries = readTrail(folders.dataDir, problems);
  if (verify) return report(entries, problems, json);
  if (json) printJson([...entries]);
  else list(entries);
  for (const problem of problems) writeErr(problem);
}

function list(entries: Iterable<AuditEntry>): void {
  let isEmpty = true;
  for (const entry of entries) {
    writeOut(lineOf(entry));
    isEmpty = false;
  }
  if (isEmpty) writeOut('The audit trail is empty.');
}

/** `problems` fills as `entries` are read. */
function report(
  entries: Iterable<AuditEntry>,
  problems: string[],
  json?: true,
): void {
  let count = 0;
  let last: string | null = null;
  for (const { hash } of entries) [count, last] = [count + 1, hash];
  const ok = problems.length === 0;
  process.exitCode = ok ? 0 : 1;
  if (json) printJson({ ok, entries: count, last, problems });
  else if (!ok)
    writeOut(['The audit trail is broken:', ...problems].join('\n  '));
  else if (!last) writeOut('The audit trail is empty.');
  else
    writeOut(
      `The audit trail is whole: ${count} ${count === 1 ? 'entry' : 'entries'}, of which the last has the hash ${last}.\nKeep that hash elsewhere: only it can show that the end was cut off, or all was written anew.`,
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
