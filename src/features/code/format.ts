import { announceWrites } from '../../agent/own-change.ts';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { isInside, realPath, shortPath } from '../../platform/paths.ts';
import { writeFileSafely } from '../../platform/safe-write.ts';
import type {
  FileFormatter,
  Formatters,
} from '../../services/code/formatters.ts';
import { MAX_SOURCE_BYTES } from '../../services/code/languages.ts';
import { NotAllowedError } from '../../services/code/launcher.ts';
import { stampOf } from '../../services/code/source-files.ts';
import { encodeLike, hunksBetween, loadExactly } from './saved-text.ts';

const MAX_FILES = 50;
/** For the diffs of one call together. Past it, the model is told only the names. */
const MAX_DIFF_CHARS = 2000;

/** Formats the files that have a formatter. Resolves to what the model must know of it. */
export async function formatFiles(
  paths: string[],
  formatters: Formatters,
  session: Session,
  warnOnce: (text: string) => void,
): Promise<string | undefined> {
  const notes: string[] = [];
  let room = MAX_DIFF_CHARS;
  let count = 0;
  for (const path of paths.map(realPath)) {
    if (session.turn?.signal.aborted) break;
    const formatter = (await mayFormat(path, session)) && formatters.for(path);
    if (!formatter) continue;
    const name = shortPath(path, session.cwd);
    if (!formatter.format) {
      warnOnce(
        `Files are not formatted: the project configures ${formatter.name}, which is not installed.`,
      );
    } else if (++count > MAX_FILES) {
      notes.push(`[Only the first ${MAX_FILES} changed files were formatted.]`);
      break;
    } else {
      try {
        const diff = await formatFile(path, formatter.format, session);
        if (diff === undefined) continue;
        const fits = diff && diff.length <= room;
        if (fits) room -= diff.length;
        notes.push(
          `${formatter.name} formatted ${name}${fits ? `:\n${diff}` : '. Read it before you edit it again.'}`,
        );
      } catch (error) {
        const cause = messageOf(error);
        if (error instanceof NotAllowedError)
          warnOnce(`${formatter.name} was not started: ${cause}.`);
        else notes.push(`${formatter.name} could not format ${name}: ${cause}`);
      }
    }
  }
  return notes.join('\n') || undefined;
}

/** The change that is being formatted was permitted, so only a rule against the file stops this. */
async function mayFormat(
  path: string,
  { cwd, permissions }: Session,
): Promise<boolean> {
  if (!isInside(cwd, path) || !stampOf(path)) return false;
  if (Bun.file(path).size > MAX_SOURCE_BYTES || !permissions.mayRead(path))
    return false;
  const verdict = await permissions.judge('Edit', [{ kind: 'write', path }]);
  return verdict.decision === 'allow' || verdict.edit !== undefined;
}

/** Resolves to the diff, which is empty if it cannot be shown; to undefined if nothing changed. */
async function formatFile(
  path: string,
  format: NonNullable<FileFormatter['format']>,
  session: Session,
): Promise<string | undefined> {
  const { setup, turn } = session;
  const saved = await loadExactly(path, setup.host?.encoding);
  const text = await format(saved.text, turn?.signal);
  if (text === saved.text) return undefined;
  const bytes = await encodeLike(text, saved);
  await setup.locks.hold([path], () =>
    announceWrites(session, [path], () =>
      writeFileSafely(path, bytes, { expected: saved.bytes }),
    ),
  );
  return hunksBetween(saved.text, text, 0) ?? '';
}
