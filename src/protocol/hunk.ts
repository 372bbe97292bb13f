interface HunkBounds {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
}

/** The `@@` line of a unified diff. */
export function hunkHeader(hunk: HunkBounds): string {
  return `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`;
}

/** An empty range is named by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}
