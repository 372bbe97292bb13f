import type { ToolContext } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { shortPath } from '../../platform/paths.ts';
import { plural } from '../../protocol/words.ts';
import { clip } from '../../services/code/strings.ts';
import type { GrepInput } from './inputs.ts';
import { mustExist } from './lookup.ts';
import { Page } from './page.ts';
import { type FileHit, MAX_COUNTED_FILES, Search } from './search.ts';
import type { Target } from './target.ts';

const DEFAULT_LINES = 200;
const MAX_WINDOW = 100_000;
/** Keeps a command line within what Windows allows. */
const FILES_PER_RUN = 50;

export async function grep(
  input: GrepInput,
  target: Target,
  context: ToolContext,
  host: Host,
): Promise<string> {
  const skip = input.offset ?? 0;
  const limit = input.head_limit || DEFAULT_LINES;
  if (skip > MAX_WINDOW)
    throw new Error(`offset can be at most ${MAX_WINDOW}. Narrow the search.`);
  // Every file gives at least one line; one more shows that there is more.
  const window = skip + Math.min(limit, MAX_WINDOW) + 1;
  const isFolder = (await mustExist(target)).isDirectory();
  const search = new Search(input, target.path, isFolder, context, host);
  const { hits, total, warnings } = await search.findFiles(window);
  const page = new Page(
    context.session.resultLimit,
    Math.min(limit, MAX_WINDOW),
    skip,
  );
  const name = (hit: FileHit): string => shortPath(hit.path, context.cwd);

  if (input.output_mode === 'files_with_matches') {
    for (const hit of hits) page.add(name(hit));
  } else if (input.output_mode === 'count') {
    for (const hit of hits) page.add(`${name(hit)}:${hit.count}`);
  } else {
    for (
      let at = 0;
      at < hits.length && !page.overflowed;
      at += FILES_PER_RUN
    ) {
      const batch = hits.slice(at, at + FILES_PER_RUN);
      for (const [hit, lines] of await search.findLines(batch, window)) {
        // As in ripgrep, `:` marks a match and `-` its context.
        for (const line of lines)
          page.add(name(hit) + (/^\d+-/.test(line) ? '-' : ':') + line);
      }
    }
  }

  const next = skip + page.lines.length;
  const files =
    total < MAX_COUNTED_FILES
      ? plural(total, 'file')
      : `${MAX_COUNTED_FILES} files or more`;
  if (page.lines.length === 0)
    page.lines.push(total ? 'No more matches.' : 'No matches found.');
  return page.render(
    page.overflowed &&
      `There is more; matches are in ${files}. Narrow the search, or go on with offset=${next}.`,
    ...warnings.map((warning) => clip(warning, 120)),
  );
}
