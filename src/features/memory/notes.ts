import type { Session } from '../../agent/session.ts';

const KEY = 'memory-notes';
const DEFAULT_CAPACITY = 20;
const DEFAULT_MINUTES = 240;
const MAX_CHARS = 500;

interface Note {
  text: string;
  expires: number;
}

interface Limits {
  noteCapacity?: number;
  noteMinutes?: number;
}

function liveNotes({ log }: Session): Note[] {
  return (log.state<Note[]>(KEY) ?? []).filter(
    ({ expires }) => expires > Date.now(),
  );
}

/** The oldest note makes way; a repeated one is renewed. */
export function addNote(
  session: Session,
  text: string,
  {
    noteCapacity = DEFAULT_CAPACITY,
    noteMinutes = DEFAULT_MINUTES,
  }: Limits = {},
): void {
  if (text.length > MAX_CHARS)
    throw new Error(`A note has at most ${MAX_CHARS} characters.`);
  const others = liveNotes(session).filter((note) => note.text !== text);
  const note = { text, expires: Date.now() + noteMinutes * 60_000 };
  session.log.setState(KEY, [...others, note].slice(-noteCapacity));
}

export function listNotes(session: Session): string | undefined {
  const lines = liveNotes(session).map(({ text }) => `- ${text}`);
  return lines.length > 0 ? `## Working notes\n${lines.join('\n')}` : undefined;
}
