import { stat } from 'node:fs/promises';
import type { Session } from '../../agent/session.ts';
import type { ToolContext } from '../../agent/tool.ts';
import { realPath, shortPath } from '../../platform/paths.ts';
import { readTextFile } from '../../platform/text.ts';
import { plural } from '../../protocol/words.ts';
import { declarationsOf } from '../../services/code/declarations.ts';
import {
  isGrammar,
  languageOf,
  MAX_SOURCE_BYTES,
} from '../../services/code/languages.ts';
import { fileOutline } from '../../services/code/outline-text.ts';
import type { ProjectIndex } from '../../services/code/project-index.ts';
import { mapProject } from '../../services/code/project-map.ts';
import { SymbolQuery } from '../../services/code/query.ts';

export { ProjectIndex } from '../../services/code/project-index.ts';

/** About 2,000 tokens. */
const MAP_CHARS = 8000;
const KNOWN = 'Python, JavaScript, TypeScript, Go, Rust, Java, C, C++ and C#';

/** Runs the Outline tool on an absolute path. */
export async function outline(
  path: string,
  words: string | undefined,
  index: ProjectIndex,
  { session, cwd, signal, mayRead }: ToolContext,
): Promise<string> {
  const name = shortPath(path, cwd) || '.';
  const query = words?.trim() ? new SymbolQuery(words) : undefined;
  const stats = await stat(path).catch(() => undefined);
  if (!stats) throw new Error(`There is no file or folder ${name}.`);
  if (!stats.isDirectory()) {
    if (!stats.isFile()) throw new Error(`${name} is not a regular file.`);
    if (stats.size > MAX_SOURCE_BYTES)
      throw new Error(`${name} is over 2 MB, too large to parse. Use Grep.`);
    return outlineFile(path, name, query, session);
  }
  const { files, tooLarge } = await index.filesIn(
    realPath(path),
    mayRead,
    signal,
  );
  const room = Math.min(MAP_CHARS, session.resultLimit);
  const map =
    files.length > 0
      ? await mapProject({ index, files, query, cwd, room, signal })
      : `${name} has no source files that Outline can read. It knows ${KNOWN}.`;
  return tooLarge > 0
    ? `${map}\n[Left out: ${plural(tooLarge, 'file')} of over 2 MB.]`
    : map;
}

async function outlineFile(
  path: string,
  name: string,
  query: SymbolQuery | undefined,
  { resultLimit: room, setup }: Session,
): Promise<string> {
  const grammar = languageOf(path);
  if (!isGrammar(grammar))
    throw new Error(
      `Outline knows only ${KNOWN}. Use Read or Grep on ${name}.`,
    );
  const all = await declarationsOf(
    grammar,
    await readTextFile(path, setup.host?.encoding),
  );
  if (!all) throw new Error(`${name} takes too long to parse. Use Grep.`);
  if (all.length === 0) return `${name} declares nothing.`;
  if (!query) return fileOutline(all, room);
  const best = all.reduce(
    (most, one) => Math.max(most, query.fit(one.name)),
    0,
  );
  if (best === 0)
    return `[No name fits the query.]\n${fileOutline(all, room - 30)}`;
  const found = all.filter((one) => query.fit(one.name) > best * 0.6);
  // A method comes with its class, and a class with its members.
  const related = all.filter((one) =>
    found.some(
      (other) =>
        other === one ||
        (other.depth !== one.depth &&
          other.line <= one.endLine &&
          one.line <= other.endLine),
    ),
  );
  return fileOutline(related, room);
}
