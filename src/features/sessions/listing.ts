import { head, oneLine, printable } from '../../platform/clip.ts';
import type { SessionInfo } from '../../services/store/sessions.ts';

const TITLE_CHARS = 72;

/** A search adds the words that it found. */
export type ListedSession = SessionInfo & { excerpt?: string };

export function labelOf({ name, title }: SessionInfo): string {
  const label = head(title, TITLE_CHARS) || '(untitled)';
  return oneLine(name ? `[${name}] ${label}` : label);
}

/** Local time, as `2026-01-31 09:05`. */
export function timeOf({ updatedAt }: SessionInfo): string {
  const date = new Date(updatedAt);
  date.setTime(date.getTime() - date.getTimezoneOffset() * 60_000);
  return date.toISOString().slice(0, 16).replace('T', ' ');
}

export function listSessions(
  sessions: readonly ListedSession[],
  currentId?: string,
): string {
  const lines = sessions.map((one) => {
    const columns = [one.id, timeOf(one), labelOf(one)];
    if (one.archived) columns.push('(archived)');
    if (one.id === currentId) columns.push('(current)');
    if (one.folder) columns.push(`(in ${oneLine(one.folder)})`);
    return (
      columns.join('  ') +
      (one.excerpt ? `\n    ${printable(one.excerpt)}` : '')
    );
  });
  return lines.join('\n') || 'No sessions.';
}
