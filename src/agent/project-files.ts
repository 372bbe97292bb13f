/** How a feature may look at files for itself: never beyond what Read may. */

import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside, realPath, shortPath } from '../platform/paths.ts';
import { readTextFile } from '../platform/text.ts';
import { pathsIn } from '../services/code/markdown.ts';
import { filesAskedFor } from '../services/intent/new-files.ts';
import type { Session } from './session.ts';

const MAX_BYTES = 2_000_000;

/** The project's files that a text names, as paths from the working folder. */
export function filesNamedIn(text: string, { cwd }: Session): string[] {
  const files = pathsIn(text)
    .map((name) => resolve(cwd, name))
    .filter((path) => isInside(cwd, path) && sizeOf(path) !== undefined);
  return [...new Set(files.map((path) => shortPath(path, cwd)))];
}

/** The files that a prompt asks to have made, and that are not there yet. */
export function newFilesIn(prompt: string, { cwd }: Session): string[] {
  return filesAskedFor(prompt).filter((name) => {
    const path = resolve(cwd, name);
    return isInside(cwd, path) && !existsSync(path);
  });
}

/** Whether Read would run on this path with no question asked. */
export async function isReadable(
  name: string,
  session: Session,
): Promise<boolean> {
  const { permissions, tools, cwd } = session;
  const path = resolve(cwd, name);
  const { decision } = await permissions.judge('Read', [
    { kind: 'read', path },
  ]);
  return (
    decision === 'allow' && permissions.mayRead(path) && !!tools.find('Read')
  );
}

/**
 * A project file's text, with LF line ends. No hook has seen it, so it is for
 * working things out: what the model is shown must come from a call of Read.
 */
export async function peek(
  name: string,
  session: Session,
): Promise<string | undefined> {
  const path = resolve(session.cwd, name);
  const fits = (sizeOf(path) ?? Infinity) <= MAX_BYTES;
  if (!fits || !isInside(session.cwd, realPath(path))) return undefined;
  if (!(await isReadable(path, session))) return undefined;
  const text = await readTextFile(path, session.setup.host.encoding).catch(
    () => '\0',
  );
  return text.includes('\0') ? undefined : text.replaceAll('\r\n', '\n');
}

/** Undefined for anything but a file. */
function sizeOf(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
