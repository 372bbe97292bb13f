import type { Item } from '../../services/code/outline.ts';
import { flatten } from '../../services/code/outline.ts';
import { similarity } from '../../services/code/strings.ts';

/** An item with its text. */
export interface Piece {
  item: Item;
  text: string;
  /** Up to its body. */
  header: string;
}

const ALIKE = 0.6;
const SELF = /\(\s*(?:&(?:'\w+ )?(?:mut )?)?(?:self|cls)\b/;
/** What tells namesakes apart: a Go method's receiver, and a property's accessors. */
const ROLE =
  /^func\s*\(\s*(?:\w+\s+)?\*?(\w+)|\.(setter|deleter)\b|^(?:static )?([gs]et) \w/;

export function pieceOf(source: string, item: Item): Piece {
  const { outerStart, end, body } = item;
  return {
    item,
    text: source.slice(outerStart, end),
    header: source.slice(
      outerStart,
      item.docstring?.start ?? body?.start ?? end,
    ),
  };
}

/** Blank lines and the ends of lines are no change. */
export function squeeze(code: string): string {
  return code
    .split('\n')
    .map((line) => line.trimEnd().replace(/;$/, ''))
    .filter(Boolean)
    .join('\n');
}

export function isMethod({ item, header }: Piece): boolean {
  return item.kind === 'function' && SELF.test(header);
}

/** The names that an import binds. */
export function importedNames({ text }: Piece): string[] {
  const words =
    text.replace(/^from \S+|(["']).*\1/g, '').match(/[\w$]+/g) ?? [];
  return words.filter(
    (word) => !/^(import|from|as|const|let|var|require)$/.test(word),
  );
}

/**
 * The item of a file that `piece` is a new version of. `siblings` came with it.
 * Where functions can be `overloaded`, the number of parameters must be the same.
 */
export function counterpartOf(
  piece: Piece,
  siblings: Piece[],
  file: string,
  old: Item[],
  overloaded: boolean,
): Item | undefined {
  const { kind, name } = piece.item;
  const level = old.map((item) => pieceOf(file, item));
  const likeness = ({ text }: Piece): number => similarity(text, piece.text);
  const mostAlike = (all: Piece[]): Item | undefined =>
    all.toSorted((a, b) => likeness(b) - likeness(a))[0]?.item;
  const isAbsent = ({ item, text }: Piece): boolean =>
    !siblings.some((other) =>
      item.name
        ? other.item.name === item.name
        : squeeze(other.text) === squeeze(text),
    );
  const ofKind = level.filter(({ item }) => item.kind === kind);

  if (kind === 'import')
    return ofKind.find((one) => isExtendedBy(one, piece))?.item;
  if (kind === 'statement')
    return mostAlike(
      ofKind.filter((one) => isAbsent(one) && likeness(one) > ALIKE),
    );
  const pool =
    kind === 'variable'
      ? ofKind
      : flatten(old).map((item) => pieceOf(file, item));
  const identity = identityOf(piece, overloaded);
  const isRenamed = (one: Piece): boolean =>
    !!one.item.body &&
    isAbsent(one) &&
    squeeze(one.text.replaceAll(one.item.name, name)) === squeeze(piece.text);
  return (
    mostAlike(pool.filter((one) => identityOf(one, overloaded) === identity)) ??
    level.find(isRenamed)?.item
  );
}

function identityOf(piece: Piece, overloaded: boolean): string {
  const { item, header } = piece;
  if (item.kind !== 'function') return item.name;
  const role = ROLE.exec(header)?.slice(1).join('') ?? '';
  const arity = overloaded
    ? /\(\s*\)/.test(header)
      ? 0
      : header.split(',').length
    : '';
  return `${item.name}${role && ` ${role}`}${isMethod(piece) ? ' self' : ''}${arity}`;
}

/** Whether `next` imports from the same module all that `old` does. */
function isExtendedBy(old: Piece, next: Piece): boolean {
  const moduleOf = ({ text }: Piece): string | undefined =>
    /^from (\S+)|["'](.+)["']/.exec(text)?.slice(1).join('');
  const names = importedNames(next);
  return (
    moduleOf(old) !== undefined &&
    moduleOf(old) === moduleOf(next) &&
    importedNames(old).every((one) => names.includes(one))
  );
}
