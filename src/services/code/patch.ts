/** Reads the forms of patch that models are trained on. */

/** Lines to find, and the lines to put in their place. */
export interface Hunk {
  old: string[];
  new: string[];
  /** Lines that come before it, such as its function's first. */
  after: string[];
  atEnd?: boolean;
  /** Where a unified diff says that it starts, from 0. Models get it a little wrong. */
  line?: number;
  /** In Codex's format a later hunk means the next place that fits. */
  isSequential?: boolean;
}

export interface FilePatch {
  action: 'add' | 'update' | 'delete';
  /** Empty if the patch does not say. */
  path: string;
  moveTo?: string;
  hunks: Hunk[];
}

const CODEX_FILE = /^\*\*\* (Add|Update|Delete) File: *(.+?)\s*$/;

export function looksLikePatch(text: string): boolean {
  return /^(\*\*\* (Begin Patch|(Add|Update) File:)|[<-]{5,} SEARCH|@@ .*@@|--- .*\n\+\+\+ )/m.test(
    text,
  );
}

/** Takes Codex's `apply_patch`, a unified diff, or search and replace blocks. */
export function parsePatch(given: string): FilePatch[] {
  const text = given.replaceAll('\r\n', '\n');
  const isCodex = /^\*\*\* (Add|Update|Delete) File:/m.test(text);
  if (
    isCodex &&
    text.includes('*** Begin Patch') &&
    !text.includes('*** End Patch')
  )
    throw new Error('The patch is cut off: it has no "*** End Patch".');
  const blocks = isCodex ? [] : searchBlocks(text);
  const files =
    blocks.length > 0 ? blocks : diffs(text.trimEnd().split('\n'), isCodex);
  if (files.length > 0) return files;
  throw new Error(
    'That is no patch. Write "*** Begin Patch", "*** Update File: PATH", lines that start with " ", "-" or "+", and "*** End Patch".',
  );
}

/** An empty search adds to the end of the file. */
function searchBlocks(text: string): FilePatch[] {
  const files: FilePatch[] = [];
  let path = '';
  let hunk: Hunk | undefined;
  let side: 'old' | 'new' = 'old';
  for (const line of text.split('\n')) {
    if (!hunk) {
      if (/^[^\s`<>=]*[./]\w+$|^\w+file$/.test(line)) path = line;
      if (/^[<-]{5,} SEARCH *$/.test(line))
        [hunk, side] = [{ old: [], new: [], after: [] }, 'old'];
    } else if (side === 'old' && /^={5,} *$/.test(line)) side = 'new';
    else if (side === 'new' && /^[>+]{5,} REPLACE/.test(line)) {
      files.push({ action: 'update', path, hunks: [hunk] });
      hunk = undefined;
    } else hunk[side].push(line);
  }
  if (hunk)
    throw new Error('The patch is cut off: a block has no REPLACE line.');
  return files;
}

function diffs(lines: string[], isCodex: boolean): FilePatch[] {
  const files: FilePatch[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const header = isCodex
      ? codexHeader(line)
      : unifiedHeader(line, lines[at + 1]);
    const renamed = /^rename to (.+)/.exec(line)?.[1];
    if (renamed && !isCodex)
      throw new Error(`Rename the file to ${renamed} with a command.`);
    if (header) files.push(header);
    if (header && !isCodex) at++;
    if (
      header ||
      /^(diff --git|index \w+\.\.|(new|deleted) file mode|similarity index|rename from|\\ No newline)/.test(
        line,
      )
    )
      continue;
    if (line === '*** End Patch') break;
    if (files.length === 0 && line.startsWith('@@'))
      files.push({ action: 'update', path: '', hunks: [] });
    const file = files.at(-1);
    if (file && !separatesFiles(lines, at, file)) addLine(file, line, isCodex);
  }
  return files;
}

/** An empty line usually stands for a blank line of the file, but not after its last hunk. */
function separatesFiles(lines: string[], at: number, file: FilePatch): boolean {
  // An addition with no other neighbour needs it to find its place.
  const isNeeded = file.action === 'update' && !file.hunks.at(-1)?.old.length;
  if (lines[at] !== '' || isNeeded) return false;
  let next = at + 1;
  while (lines[next] === '') next++;
  const line = lines[next] ?? '';
  return (
    /^(diff --git |\*\*\* End Patch)/.test(line) ||
    Boolean(codexHeader(line) ?? unifiedHeader(line, lines[next + 1]))
  );
}

function codexHeader(line: string): FilePatch | undefined {
  const [, verb, path = ''] = CODEX_FILE.exec(line) ?? [];
  const action = verb?.toLowerCase() as FilePatch['action'] | undefined;
  return action && { action, path, hunks: [] };
}

function unifiedHeader(line: string, next = ''): FilePatch | undefined {
  if (!line.startsWith('--- ') || !next.startsWith('+++ ')) return undefined;
  const [from = '', to = ''] = [line, next].map((one) =>
    one
      .slice(4)
      .replace(/\t.*/, '')
      .replace(/^[ab]\//, '')
      .trim(),
  );
  if (from === '/dev/null') return { action: 'add', path: to, hunks: [] };
  if (to === '/dev/null') return { action: 'delete', path: from, hunks: [] };
  // Where the names differ, one is a copy that was made for the comparison.
  const path = /\.(orig|old|bak)$|~$/.test(from) ? to : from;
  return { action: 'update', path, hunks: [] };
}

function addLine(file: FilePatch, line: string, isCodex: boolean): void {
  const moveTo = /^\*\*\* Move to: *(.+?)\s*$/.exec(line)?.[1];
  if (moveTo) {
    file.moveTo = moveTo;
    return;
  }
  let hunk = file.hunks.at(-1);
  const opens = line.startsWith('@@');
  if (!hunk || (opens && hunk.old.length + hunk.new.length > 0)) {
    hunk = { old: [], new: [], after: [], isSequential: isCodex };
    file.hunks.push(hunk);
  }
  const [mark = ' ', rest] = [line[0], line.slice(1)];
  if (opens) {
    const anchor = line.replace(/^@@( -\d.*?@@)?/, '').trim();
    if (isCodex && anchor) hunk.after.push(anchor);
    const [, start, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(line) ?? [];
    // With no old lines, the number is that of the line before.
    if (start) hunk.line = Number(start) - (count === '0' ? 0 : 1);
  } else if (line === '*** End of File') hunk.atEnd = true;
  else if (!' +-'.includes(mark))
    throw new Error(
      `This line of the patch starts with none of " ", "-" and "+": ${line}`,
    );
  else {
    if (mark !== '+') hunk.old.push(rest);
    if (mark !== '-') hunk.new.push(rest);
  }
}

/** Each hunk is looked for after the one before it. Throws if one does not fit. */
export function applyHunks(text: string, hunks: readonly Hunk[]): string {
  const lines = text.split('\n');
  const count = lines.length - (lines.at(-1) === '' ? 1 : 0);
  const pieces: string[][] = [];
  let done = 0;
  for (const hunk of hunks) {
    let from = done;
    for (const anchor of hunk.after) {
      const found = lines.findIndex(
        (line, at) => at >= from && line.trim().startsWith(anchor),
      );
      if (found < 0) throw new Error(`The line "${anchor}" was not found.`);
      from = found;
    }
    const isAnchored = hunk.after.length > 0;
    if (hunk.atEnd) from = Math.max(from, count - hunk.old.length);
    const insertAt =
      isAnchored && !hunk.atEnd
        ? from + 1
        : Math.min(Math.max(hunk.line ?? count, done), count);
    const start =
      hunk.old.length > 0
        ? locate(
            lines,
            hunk,
            from,
            isAnchored || (done > 0 && hunk.isSequential),
          )
        : insertAt;
    pieces.push(lines.slice(done, start), hunk.new);
    done = start + hunk.old.length;
  }
  return [...pieces.flat(), ...lines.slice(done)].join('\n');
}

/** Without a line number, an anchor or an earlier hunk to go by, the place must be unique. */
function locate(
  lines: string[],
  { old, line: stated }: Hunk,
  from: number,
  takeFirst = false,
): number {
  const fits = (start: number): boolean =>
    old.every((line, at) => lines[start + at]?.trimEnd() === line.trimEnd());
  if (stated !== undefined && stated >= from && fits(stated)) return stated;
  const [first, second] = lines.keys().drop(from).filter(fits).take(2);
  if (first !== undefined && (takeFirst || second === undefined)) return first;
  const problem =
    first === undefined
      ? 'were not found. Copy them exactly from the file'
      : 'are in more than one place. Add neighbouring lines';
  throw new Error(`These lines ${problem}:\n${old.slice(0, 12).join('\n')}`);
}
