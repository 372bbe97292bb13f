/** A Markdown table, padded so that it reads well in a terminal too. */
export function formatTable(
  header: readonly string[],
  rows: readonly string[][],
): string {
  const widths = header.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const rule = widths.map((width) => '-'.repeat(width));
  return [header, rule, ...rows]
    .map((row) => widths.map((width, at) => (row[at] ?? '').padEnd(width)))
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

export function formatFigure(value: number): string {
  const digits = value < 100 ? 1 : 0;
  return value.toLocaleString('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}
