import {
  Document,
  isCollection,
  isMap,
  isNode,
  isSeq,
  type Node,
  type Pair,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { Lines, type Path, type Splice, shift, startOf } from './lines.ts';

/** A gap in a list: before the item at `index`, or after the last. */
export interface Place {
  list: Path;
  index: number;
}

const STYLE = {
  lineWidth: 0,
  doubleQuotedMinMultiLineLength: Number.POSITIVE_INFINITY,
  aliasDuplicateObjects: false,
  verifyAliasOrder: false,
};

/** `inline` writes JSON, which unlike a `|` block cannot swallow what follows. */
export function writeValue(
  text: string,
  path: Path,
  value: unknown,
  inline: boolean,
): string {
  const parentPath = path.slice(0, -1);
  const key = String(path.at(-1));
  const lines = unfolded(text, parentPath);
  const parent = lines.node(parentPath);
  if (!isMap(parent) || parent.items.length === 0)
    return writeValue(lines.text, parentPath, { [key]: value }, inline);
  const written = inline
    ? ` ${JSON.stringify(value)}\n`
    : stringify({ k: value }, STYLE).slice(2);
  const pair = lines.pair(path);
  if (pair) return lines.splice(replacement(lines, pair, written));
  // A setting reads better above the nested steps than far below them.
  const last = parent.items.findLast(
    ({ key }) => !/^(steps|then|else)$/i.test(String(key)),
  );
  const at = lines.end(key === 'else' || !last ? parent : last);
  const added = `${stringify(key).trimEnd()}:${written}`;
  return lines.splice({
    from: at,
    to: at,
    text: shift(added, lines.column(startOf(parent.items[0]))),
  });
}

/** Replaces one item of a list where it stands, so that every comment stays. */
export function writeItem(text: string, path: Path, written: string): string {
  const lines = new Lines(text);
  const [from, to] = (lines.node(path) as Node).range ?? [];
  if (from === undefined || to === undefined)
    throw new Error('There is no such item.');
  const lineEnd = text[to - 1] === '\n' ? '\n' : '';
  return lines.splice({ from, to, text: written + lineEnd });
}

export function removeKey(text: string, path: Path): string {
  const parentPath = path.slice(0, -1);
  const lines = unfolded(text, parentPath);
  const pair = lines.pair(path) as Pair;
  if ((lines.node(parentPath) as YAMLMap).items.length === 1)
    return writeValue(lines.text, parentPath, {}, true);
  const from = startOf(pair);
  const to = lines.end(pair);
  const comments = lines.comments(from, to).join(' ');
  if (comments) return lines.splice({ from, to, text: `${comments}\n` });
  const start = lines.lineStart(from);
  if (lines.text.slice(start, from).trim() === '')
    return lines.splice({ from: start, to, text: '' });
  // The key shares its line with a dash, which the next line moves up to.
  return lines.splice({
    from,
    to: to + lines.text.slice(to).search(/\S/),
    text: '',
  });
}

export function insertItem(text: string, place: Place, value: unknown): string {
  const lines = unfolded(text, place.list);
  return lines.splice(...insertion(lines, place, stringify([value], STYLE), 0));
}

export function removeItem(text: string, place: Place): string {
  const lines = unfolded(text, place.list);
  return lines.splice(...removal(lines, place));
}

export function moveItem(text: string, from: Place, to: Place): string {
  const lines = unfolded(unfolded(text, from.list).text, to.list);
  const item = lines.item(lines.node(from.list) as YAMLSeq, from.index);
  return lines.splice(
    ...removal(lines, from),
    ...insertion(lines, to, item.text, item.column),
  );
}

function insertion(
  lines: Lines,
  { list, index }: Place,
  item: string,
  column: number,
): Splice[] {
  const node = lines.node(list);
  if (!isSeq(node) || node.items.length === 0) {
    const pair = lines.pair(list) as Pair;
    return [replacement(lines, pair, `\n${shift(item, 2 - column)}`)];
  }
  const neighbour = lines.item(node, Math.max(index - 1, 0));
  const at = index === 0 ? neighbour.from : neighbour.to;
  return [{ from: at, to: at, text: shift(item, neighbour.column - column) }];
}

function removal(lines: Lines, { list, index }: Place): Splice[] {
  const node = lines.node(list) as YAMLSeq;
  const gone = { ...lines.item(node, index), text: '' };
  if (node.items.length > 1) return [gone];
  const at = lines.afterKey(lines.pair(list) as Pair);
  return [gone, { from: at, to: at, text: ' []' }];
}

/** Puts `written` after the colon. The old value's comments join its first line. */
function replacement(
  lines: Lines,
  pair: Pair,
  written: string,
  comments = lines.comments(startOf(pair), lines.end(pair)),
): Splice {
  const anchor =
    isNode(pair.value) && 'anchor' in pair.value && pair.value.anchor;
  const from = lines.afterKey(pair);
  const to = lines.end(pair);
  const old = lines.text.slice(from, to);
  const gap =
    /[ \t]+$/.exec(old.slice(0, old.lastIndexOf(comments[0] ?? '')))?.[0] ??
    ' ';
  const lineEnd = written.indexOf('\n');
  const head = (anchor ? ` &${anchor}` : '') + written.slice(0, lineEnd);
  const note = comments.length > 0 ? gap + comments.join(' ') : '';
  const rest = shift(written.slice(lineEnd), lines.column(startOf(pair)));
  return { from, to, text: head + note + rest };
}

/** Rewrites each `{…}` and `[…]` on the way to `path` as lines, which can be spliced. */
function unfolded(text: string, path: Path): Lines {
  let lines = new Lines(text);
  for (let depth = 0; depth <= path.length; depth++) {
    const here = path.slice(0, depth);
    const node = lines.node(here);
    if (!isCollection(node) || !node.flow || node.items.length === 0) continue;
    const copy = Object.assign(node.clone(), {
      flow: false,
      anchor: undefined,
      commentBefore: undefined,
      comment: undefined,
    });
    const block = new Document(copy).toString(STYLE);
    const from = startOf(node);
    const to = lines.end(node);
    const pair = depth > 0 ? lines.pair(here) : undefined;
    const comments = [
      ...(pair ? lines.comments(startOf(pair), from) : []),
      ...lines.comments(node.range?.[1] ?? to, to),
    ];
    const noted = [...comments, block].join('\n');
    const splice = pair
      ? replacement(lines, pair, `\n${shift(block, 2)}`, comments)
      : { from, to, text: shift(noted, lines.column(from)).trimStart() };
    lines = new Lines(lines.splice(splice));
  }
  return lines;
}
