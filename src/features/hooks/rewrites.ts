/** A hook that reformats a file leaves the model with old text, and its next Edit would fail. */
import { structuredPatch } from 'diff';
import { peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';

const MAX_FILES = 20;
const MAX_DIFF_CHARS = 3000;
const MAX_CHANGED_LINES = 200;

/** Call before the hooks run. Afterwards, the function gives what to tell the model. */
export async function watchFiles(
  names: readonly string[],
  session: Session,
): Promise<() => Promise<string[]>> {
  const watched = names.slice(0, MAX_FILES);
  const readAll = () => Promise.all(watched.map((name) => peek(name, session)));
  const before = await readAll();
  return async () =>
    (await readAll()).flatMap((text, at) => {
      const old = before[at];
      if (old === undefined || text === old) return [];
      const diff = text !== undefined && diffOf(old, text);
      return diff && diff.length <= MAX_DIFF_CHARS
        ? `A hook then changed ${watched[at]}:\n${diff}`
        : `A hook then changed ${watched[at]}. Read it again before you edit it.`;
    });
}

function diffOf(before: string, after: string): string | undefined {
  const options = { context: 1, maxEditLength: MAX_CHANGED_LINES };
  return structuredPatch('', '', before, after, '', '', options)
    ?.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines])
    .join('\n');
}
