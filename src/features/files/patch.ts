import { type StructuredPatchHunk, structuredPatch } from 'diff';
import { hunkHeader } from '../../protocol/hunk.ts';
import {
  clip,
  commonEnds,
  lineEnd,
  lineNumberAt,
  lineStart,
} from '../../services/code/strings.ts';
import { linesBack } from './match.ts';

const CONTEXT = 3;
const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;
/** Diffing is quadratic at worst; past this, old and new are shown whole. */
const DIFF_TIMEOUT_MS = 500;
/** Longer stretches are halved first, which is far cheaper than diffing. */
const MAX_DIFF_LENGTH = 200_000;
const ANCHOR_LENGTH = 200;

/** The hunks of a unified diff. Only the parts that differ are compared. */
export function makePatch(before: string, after: string): string {
  const lines = [...patchLines(before, after, 0, 0).take(MAX_LINES + 1)];
  if (lines.length > MAX_LINES) lines[MAX_LINES] = '\\ More changes follow';
  return lines.map((line) => clip(line, MAX_LINE_LENGTH)).join('\n');
}

/** `oldAbove` and `newAbove` count the lines that come before each text. */
function* patchLines(
  before: string,
  after: string,
  oldAbove: number,
  newAbove: number,
): Generator<string> {
  if (before === after) return;
  const [head, tail] = commonEnds(before, after);
  const start = linesBack(before, head, CONTEXT);
  let end = before.length - tail;
  for (let n = 0; n <= CONTEXT; n++) {
    end = Math.min(lineEnd(before, end) + 1, before.length);
  }
  const removed = before.slice(start, end);
  const added = after.slice(start, end + after.length - before.length);
  const skipped = lineNumberAt(before, start) - 1;
  const [oldStart, newStart] = [oldAbove + skipped, newAbove + skipped];
  const cut = removed.length > MAX_DIFF_LENGTH && cutPoints(removed, added);
  if (cut) {
    yield* patchLines(
      removed.slice(0, cut.old),
      added.slice(0, cut.new),
      oldStart,
      newStart,
    );
    yield* patchLines(
      removed.slice(cut.old),
      added.slice(cut.new),
      oldStart + lineNumberAt(removed, cut.old) - 1,
      newStart + lineNumberAt(added, cut.new) - 1,
    );
    return;
  }
  const options = { context: CONTEXT, timeout: DIFF_TIMEOUT_MS };
  const patch = structuredPatch('', '', removed, added, '', '', options);
  for (const hunk of patch?.hunks ?? [wholeHunk(removed, added)]) {
    yield hunkHeader({
      ...hunk,
      oldStart: oldStart + hunk.oldStart,
      newStart: newStart + hunk.newStart,
    });
    yield* hunk.lines;
  }
}

/** A line near the middle of each text: the same one, if it can be found. */
function cutPoints(
  before: string,
  after: string,
): { old: number; new: number } | undefined {
  const old = lineStart(before, before.length >> 1);
  if (old === 0) return undefined;
  const anchor = before.slice(old, old + ANCHOR_LENGTH);
  const [same = after.length >> 1] = [
    after.indexOf(anchor, old),
    after.lastIndexOf(anchor, old),
  ]
    .filter((at) => at >= 0)
    .sort((a, b) => Math.abs(a - old) - Math.abs(b - old));
  return { old, new: lineStart(after, same) };
}

function wholeHunk(before: string, after: string): StructuredPatchHunk {
  const marked = (mark: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : [];
  const removed = marked('-', before);
  const added = marked('+', after);
  return {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: removed.concat(added),
  };
}
