/** Reads the forms of patch that models are trained on. */

/** Lines to find, and the lines to put in their place. */
export interface Hunk {
  old: string[];
  new: string[];
  /** Lines that come before it, such as its function's first. */
  after: string[];
  atEnd?: boolean;
}

export interface FilePatch {
  action: 'add' | 'update' | 'delete';
  /** Empty if the patch does not say. */
  path: string;
  moveTo?: string;
  hunks: Hunk[];
}

const CODEX_FILE = /^\*\*\* (Add|Update|Delete) File: *(.+?)\s*$/;
const SEARCH_BLOCK =
  /^(?:([^\s`<>=]+)\n(?:```\w*\n)?)?[<-]{5,} SEARCH *\n(.*?)^={5,} *\n(.*?)^[>+]{5,} REPLACE/gms;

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

function searchBlocks(text: string): FilePatch[] {
  const linesOf = (part: string): string[] => part.split('\n').slice(0, -1);
  const files: FilePatch[] = [];
  for (const [, named, old = '', replacement = ''] of text.matchAll(
    SEARCH_BLOCK,
  )) {
    const path = named ?? files.at(-1)?.path ?? '';
    const hunk = { old: linesOf(old), new: linesOf(replacement), after: [] };
    files.push({ action: old ? 'update' : 'add', path, hunks: [hunk] });
  }
  return files;
}

function diffs(lines: string[], isCodex: boolean): FilePatch[] {
  const files: FilePatch[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const header = isCodex
      ? codexHeader(line)
      : unifiedHeader(line, lines[at + 1]);
    if (header) files.push(header);
    if (header && !isCodex) at++;
    if (
      header ||
      /^(diff --git|index \w+\.\.|(new|deleted) file mode|\\ No newline)/.test(
        line,
      )
    )
      continue;
    if (line === '*** End Patch') break;
    if (files.length === 0 && line.startsWith('@@'))
      files.push({ action: 'update', path: '', hunks: [] });
    const file = files.at(-1);
    if (file) addLine(file, line, isCodex);
  }
  return files;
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
  return {
    action: 'update',
    path: from,
    moveTo: to === from ? undefined : to,
    hunks: [],
  };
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
    hunk = { old: [], new: [], after: [] };
    file.hunks.push(hunk);
  }
  const [mark = ' ', rest] = [line[0], line.slice(1)];
  if (opens) {
    const anchor = line.replace(/^@@( -\d.*?@@)?/, '').trim();
    if (isCodex && anchor) hunk.after.push(anchor);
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
    const insertAt = isAnchored && !hunk.atEnd ? from + 1 : count;
    const start =
      hunk.old.length > 0
        ? locate(lines, hunk.old, from, isAnchored || done > 0)
        : insertAt;
    pieces.push(lines.slice(done, start), hunk.new);
    done = start + hunk.old.length;
  }
  return [...pieces.flat(), ...lines.slice(done)].join('\n');
}

/** Without an anchor or an earlier hunk to go by, the place must be unique. */
function locate(
  lines: string[],
  old: string[],
  from: number,
  takeFirst: boolean,
): number {
  const fits = (start: number): boolean =>
    old.every((line, at) => lines[start + at]?.trimEnd() === line.trimEnd());
  const [first, second] = lines.keys().drop(from).filter(fits).take(2);
  if (first !== undefined && (takeFirst || second === undefined)) return first;
  const problem =
    first === undefined
      ? 'were not found. Copy them exactly from the file'
      : 'are in more than one place. Add neighbouring lines';
  throw new Error(`These lines ${problem}:\n${old.slice(0, 12).join('\n')}`);
}
