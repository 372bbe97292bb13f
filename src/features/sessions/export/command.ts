import { existsSync } from 'node:fs';
import type { Session } from '../../../agent/session.ts';
import { resolvePath, unquote } from '../../../platform/paths.ts';
import { writeFileSafely } from '../../../platform/safe-write.ts';
import {
  EXPORT_FORMATS,
  formatOfFile,
  renderSession,
  writeNewFile,
} from './index.ts';

/** `target` is a format, a file, or empty for Markdown. */
export async function exportSession(
  session: Session,
  title: string | undefined,
  target: string,
  home: string | undefined,
): Promise<string> {
  if (session.log.messages.length === 0)
    throw new Error('Nothing to export: this session is empty.');
  const path = resolvePath(fileFor(session, target || 'md'), session.cwd, home);
  const text = renderSession(formatOfFile(path), title, session.log.history());
  if (!existsSync(path)) writeNewFile(path, text, session.cwd);
  else if (await mayReplace(session, path)) await writeFileSafely(path, text);
  else throw new Error(`${path} exists, and was kept. Name another file.`);
  return `Exported to ${path}`;
}

function fileFor({ id }: Session, target: string): string {
  const format = EXPORT_FORMATS.find((one) => one === target.toLowerCase());
  return format ? `session-${id}.${format}` : unquote(target);
}

async function mayReplace(session: Session, path: string): Promise<boolean> {
  const answer = await session.requests.ask({
    title: `${path} exists. Replace it?`,
    choices: [
      { id: 'keep', label: 'Keep it' },
      { id: 'replace', label: 'Replace it' },
    ],
  });
  return answer !== 'unanswered' && answer.choice === 'replace';
}
