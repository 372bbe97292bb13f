import { type Command, InvalidArgumentError, Option } from 'commander';
import { App } from '../../../app/app.ts';
import { parseImportance } from '../../../features/memory/format.ts';
import { listMemories, tellAdded } from '../../../features/memory/listing.ts';
import {
  DEFAULT_IMPORTANCE,
  DEFAULT_TYPE,
  type Memory,
  TYPES,
} from '../../../features/memory/memory.ts';
import { MemoryStore } from '../../../features/memory/store.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { shownPath } from '../../../services/storage/vaults.ts';
import { printStoredJson } from '../stored-json.ts';

interface Flags {
  user?: true;
  project?: true;
  json?: true;
}

export function define(command: Command): void {
  scoped(command.command('list', { isDefault: true }))
    .description('list the memories, newest first')
    .action(async (flags: Flags) =>
      show(await (await openStore()).list(), flags),
    );
  scoped(command.command('add <text...>'))
    .description('remember something, by default for this project')
    .addOption(
      new Option('--type <type>', 'its kind')
        .choices(TYPES)
        .default(DEFAULT_TYPE),
    )
    .option(
      '--importance <number>',
      'from 0 to 1',
      importanceOf,
      DEFAULT_IMPORTANCE,
    )
    .action(add);
  scoped(command.command('search <words...>'))
    .description('find memories, best first')
    .action(search);
  command
    .command('forget <id>')
    .description('delete a memory')
    .option('--json', 'print JSON')
    .action(forget);
}

function scoped(command: Command): Command {
  return command
    .option('--project', "this project's memories")
    .addOption(
      new Option('--user', 'those for all your projects').conflicts('project'),
    )
    .option('--json', 'print JSON');
}

async function openStore(): Promise<MemoryStore> {
  const app = new App(await loadConfig());
  const cwd = realPath(process.cwd());
  const { projectDir } = app.sessionStore(cwd);
  return new MemoryStore(app, { cwd, projectDir }, writeErr);
}

async function add(
  words: string[],
  {
    user,
    type,
    importance,
    json,
  }: Flags & { type: string; importance: number },
): Promise<void> {
  const scope = user ? 'user' : 'project';
  const store = await openStore();
  const added = await store.add({
    scope,
    type,
    importance,
    text: words.join(' '),
  });
  if (json) printStoredJson(added);
  else writeOut(`${tellAdded(added)}\n${shownPath(added.file)}`);
}

async function search(words: string[], flags: Flags): Promise<void> {
  const { searchMemories } = await import('../../../features/memory/search.ts');
  show(await searchMemories(await openStore(), words.join(' ')), flags);
}

async function forget(id: string, { json }: Flags): Promise<void> {
  const memory = await (await openStore()).forget(id);
  if (json) printStoredJson(memory);
  else writeOut(`Forgot ${memory.id}.`);
}

function show(memories: readonly Memory[], flags: Flags): void {
  const all = !flags.user && !flags.project;
  const chosen = memories.filter(({ scope }) => all || flags[scope]);
  if (flags.json) printStoredJson(chosen);
  else writeOut(listMemories(chosen));
}

function importanceOf(text: string): number {
  try {
    return parseImportance(text);
  } catch {
    throw new InvalidArgumentError('Give a number from 0 to 1.');
  }
}
