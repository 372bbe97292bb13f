import type { Session } from '../../agent/session.ts';
import { printable } from '../../platform/clip.ts';
import { looksSecret } from '../../services/secrets/shapes.ts';
import type { MemoryInput } from './input.ts';
import { listMemories, tellAdded } from './listing.ts';
import { DEFAULT_IMPORTANCE, DEFAULT_TYPE, type NewMemory } from './memory.ts';
import { addNote, listNotes } from './notes.ts';
import type { MemoryStore } from './store.ts';

const MAX_RESULTS = 10;

/** What the model wants stored. Throws if it may not be. */
export function draftOf(
  store: MemoryStore,
  input: MemoryInput,
  session: Session,
): NewMemory {
  if (session.permissions.mode === 'plan')
    throw new Error('Plan mode stores no memories.');
  const {
    scope = 'project',
    type = DEFAULT_TYPE,
    importance = DEFAULT_IMPORTANCE,
    text = '',
  } = input;
  const draft = { scope, type, importance, text };
  store.check(draft);
  refuseSecret(text, session);
  return draft;
}

export async function runTool(
  store: MemoryStore,
  input: MemoryInput,
  session: Session,
): Promise<string> {
  const { action } = input;
  if (action === 'list') return overview(store, session);
  const text = input.text?.trim();
  if (!text) throw new Error(`"${action}" needs "text".`);
  if (action === 'search') return search(store, text, session);
  if (action === 'add')
    return tellAdded(await store.add(draftOf(store, input, session)));
  if (session.parent && session.permissions.mode === 'plan')
    throw new Error('A read-only agent stores no notes.');
  refuseSecret(text, session);
  addNote(
    session,
    text,
    store.services.config.get((all) => all.memory),
  );
  return 'Noted for this session.';
}

export async function runCommand(
  store: MemoryStore,
  args: string,
  session: Session,
): Promise<string> {
  const [, verb = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  if (verb === '' || verb === 'list') return overview(store, session);
  if (verb === 'search' && rest) return search(store, rest, session);
  if (verb === 'forget' && rest)
    return `Forgot ${(await store.forget(rest)).id}.`;
  if (verb !== 'add')
    throw new Error(
      'Use /memory [list | add [--user] TEXT | search WORDS | forget ID].',
    );
  const [, flag, text = ''] =
    /^(?:--(user|project)(?:\s+|$))?(.*)$/s.exec(rest) ?? [];
  const scope = flag === 'user' ? 'user' : 'project';
  return tellAdded(
    await store.add({
      scope,
      type: DEFAULT_TYPE,
      importance: DEFAULT_IMPORTANCE,
      text,
    }),
  );
}

function refuseSecret(text: string, { setup }: Session): void {
  if (looksSecret(text, setup.redact))
    throw new Error(
      'That looks like a secret, and was not stored. Say where it is kept instead.',
    );
}

async function overview(store: MemoryStore, session: Session): Promise<string> {
  const parts = [listMemories(await store.list()), listNotes(session)];
  return printable(parts.filter(Boolean).join('\n\n'));
}

async function search(
  store: MemoryStore,
  text: string,
  { turn }: Session,
): Promise<string> {
  const { searchMemories } = await import('./search.ts');
  const found = await searchMemories(store, text, { signal: turn?.signal });
  return listMemories(
    found.slice(0, MAX_RESULTS).map((one) => ({ ...one, text: one.passage })),
  );
}
