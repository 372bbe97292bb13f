import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { App } from '../../../app/app.ts';
import {
  EXPORT_FORMATS,
  type ExportFormat,
  formatOfFile,
  renderSession,
  writeNewFile,
} from '../../../features/sessions/export/index.ts';
import { listSessions } from '../../../features/sessions/listing.ts';
import { UsageError } from '../../../platform/errors.ts';
import { writeOut } from '../../../platform/stdio.ts';
import { itemsOf } from '../../../protocol/transcript.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { searchSessions } from '../../../services/store/search.ts';
import type { SessionStore } from '../../../services/store/sessions.ts';
import { printStoredJson } from '../stored-json.ts';

const HOUR_MS = 3_600_000;
const UNIT_MS: Readonly<Record<string, number>> = {
  h: HOUR_MS,
  d: 24 * HOUR_MS,
  w: 7 * 24 * HOUR_MS,
};

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description('list the sessions, newest first')
    .option('--archived', 'only the archived ones')
    .option('--all', 'the archived ones too')
    .option('--json', 'print JSON')
    .action(list);
  command
    .command('search <text...>')
    .description('find sessions by what was said in them')
    .option('--json', 'print JSON')
    .action(search);
  command
    .command('show <id>')
    .description('print a conversation')
    .option('--json', 'print JSON')
    .action(show);
  command
    .command('export <id>')
    .description('write a conversation as Markdown or as one HTML page')
    .addOption(
      new Option('--format <format>', "else by the file's name, or md").choices(
        EXPORT_FORMATS,
      ),
    )
    .option('-o, --output <file>', 'a new file to write, in place of stdout')
    .action(exportOne);
  command
    .command('prune')
    .description('delete old sessions, with their checkpoints')
    .requiredOption('--older-than <age>', 'such as 12h, 30d or 8w', parseAge)
    .option('--dry-run', 'only list what would be deleted')
    .option('--json', 'print JSON')
    .action(prune);
}

async function openStore(): Promise<SessionStore> {
  return new App(await loadConfig()).sessionStore(process.cwd());
}

async function list(flags: {
  archived?: true;
  all?: true;
  json?: true;
}): Promise<void> {
  const sessions = (await openStore())
    .listAll()
    .filter(
      ({ archived }) => flags.all || archived === Boolean(flags.archived),
    );
  if (flags.json) printStoredJson(sessions);
  else writeOut(listSessions(sessions));
}

async function search(words: string[], flags: { json?: true }): Promise<void> {
  const wanted = words.join(' ').trim();
  if (!wanted) throw new UsageError('Give the text to search for.');
  const found = searchSessions((await openStore()).listAll(), wanted);
  if (flags.json) printStoredJson(found);
  else writeOut(listSessions(found));
}

async function show(id: string, flags: { json?: true }): Promise<void> {
  const store = await openStore();
  const info = store.find(id);
  const messages = store.read(info.id).history();
  if (flags.json) printStoredJson({ ...info, items: itemsOf(messages) });
  else writeOut(renderSession('md', info.title, messages).trimEnd());
}

async function exportOne(
  id: string,
  { format, output }: { format?: ExportFormat; output?: string },
): Promise<void> {
  const store = await openStore();
  const info = store.find(id);
  const text = renderSession(
    format ?? formatOfFile(output ?? ''),
    info.title,
    store.read(info.id).history(),
  );
  if (!output) return writeOut(text.trimEnd());
  const path = resolve(output);
  if (existsSync(path))
    throw new UsageError(`${path} exists, and was kept. Name another file.`);
  writeNewFile(path, text, process.cwd());
  writeOut(`Exported to ${path}`);
}

async function prune({
  olderThan,
  dryRun,
  json,
}: {
  olderThan: number;
  dryRun?: true;
  json?: true;
}): Promise<void> {
  const { oldSessions, pruneSessions } = await import(
    '../../../app/retention.ts'
  );
  const app = new App(await loadConfig());
  const { projectDir } = app.sessionStore(process.cwd());
  const old = dryRun
    ? oldSessions(projectDir, olderThan)
    : await pruneSessions(projectDir, olderThan, app.host);
  if (json) printStoredJson(old);
  else if (old.length === 0) writeOut('No session is that old.');
  else
    writeOut(`${dryRun ? 'Would delete' : 'Deleted'}:\n${listSessions(old)}`);
}

function parseAge(age: string): number {
  const [, count, unit = ''] = /^(\d+)([a-z])$/.exec(age.toLowerCase()) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs) return Number(count) * unitMs;
  throw new InvalidArgumentError('Give hours, days or weeks, such as 30d.');
}
