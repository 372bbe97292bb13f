/** Asks a server about a symbol that is given by name, since models cannot count columns. */
import type {
  Hover,
  Location,
  LocationLink,
  Position,
} from 'vscode-languageserver-protocol';
import { declarationsOf } from '../code/declarations.ts';
import { isGrammar, languageOf } from '../code/languages.ts';
import type { Client } from './client.ts';
import { Lines, offsetsOf, pathOf, uriOf } from './positions.ts';

export interface SymbolName {
  path: string;
  /** It may follow its owner's name, as in `Cache.get`. */
  symbol: string;
  /** Counted from 1. */
  line?: number;
}

export interface SymbolLocation {
  path: string;
  position: Position;
}

export interface FoundSymbol extends SymbolLocation {
  /** Without its owner's. */
  name: string;
  definitions: SymbolLocation[];
  /** The lines of other symbols in the file that the name could mean. */
  otherLines: number[];
}

const MAX_TRIES = 12;

/** Opens the file, and finds the place of the name. Throws a message for the model. */
export async function findSymbol(
  client: Client,
  { path, symbol, line }: SymbolName,
): Promise<FoundSymbol> {
  const texts = await client.read([path]);
  const text = texts.get(path);
  if (text === undefined)
    throw new Error('The file is over 2 MB, or cannot be read.');
  const [name = '', owner] = symbol
    .trim()
    .replace(/\(.*/s, '')
    .split(/\.|::|->/)
    .reverse();
  const lines = new Lines(text);
  const all = name ? offsetsOf(name, text).slice(0, 5000) : [];
  if (all.length === 0)
    throw new Error(
      `${symbol} is not in that file. Outline with a query finds where it is declared.`,
    );
  const lineOf = (offset: number): number => lines.positionOf(offset).line + 1;
  const grammar = languageOf(path);
  const declared = (
    (isGrammar(grammar) && (await declarationsOf(grammar, text))) ||
    []
  )
    .filter((one) => one.name === name && (!owner || one.owner === owner))
    .map(({ nameIndex }) => nameIndex);
  const qualified = all.filter(
    (at) =>
      owner &&
      text
        .slice(Math.max(0, at - owner.length - 2), at)
        .replace(/(\.|::|->)$/, '')
        .endsWith(owner),
  );
  const offsets = line ? all.filter((at) => lineOf(at) === line) : all;
  if (offsets.length === 0) {
    const known = [...new Set(all.map(lineOf))].slice(0, 20).join(', ');
    throw new Error(`${name} is not on line ${line}. It is on: ${known}.`);
  }
  const likeliest = [...new Set([...declared, ...qualified, ...offsets])]
    .filter((at) => offsets.includes(at))
    .slice(0, MAX_TRIES);

  client.show(texts);
  // The name may first stand in a comment, where the server knows of nothing.
  const found: FoundSymbol[] = [];
  for (const offset of likeliest) {
    if (
      found.length > 0 &&
      (declared.length > 0 ? !declared.includes(offset) : owner)
    )
      break;
    const place = { path, position: lines.positionOf(offset) };
    const definitions = await placesOf(client, 'definition', place);
    const isKnown = found.some((one) =>
      Bun.deepEquals(one.definitions, definitions),
    );
    if (!isKnown && (definitions.length > 0 || declared.includes(offset)))
      found.push({ ...place, name, definitions, otherLines: [] });
  }
  const [first, ...others] = found;
  if (first)
    return {
      ...first,
      otherLines: line ? [] : others.map(({ position }) => position.line + 1),
    };
  const position = lines.positionOf(likeliest[0] ?? 0);
  return { path, position, name, definitions: [], otherLines: [] };
}

/**
 * Opens the files that hold the name too, and returns all that are open. A
 * server would not search those that its project leaves out, such as tests.
 */
export async function openUsers(
  client: Client,
  { path, name, definitions }: FoundSymbol,
): Promise<Map<string, string>> {
  const users = [...(await client.mentions([name])).keys()].sort();
  const own = definitions
    .map((one) => one.path)
    .filter((one) => users.includes(one));
  const texts = await client.read(
    [...new Set([path, ...own, ...users])].slice(0, client.maxOpen),
  );
  client.show(texts);
  await client.settle();
  return texts;
}

export async function placesOf(
  client: Client,
  kind: 'definition' | 'references',
  place: SymbolLocation,
): Promise<SymbolLocation[]> {
  const answer = await client
    .request<Location | (Location | LocationLink)[] | null>(
      `textDocument/${kind}`,
      {
        ...paramsFor(place),
        ...(kind === 'references' && { context: { includeDeclaration: true } }),
      },
    )
    .catch((error) => {
      // Some servers answer with an error where there is only a comment.
      if (kind === 'references' || client.process.failure) throw error;
      return null;
    });
  return [answer ?? []].flat().map((one) =>
    'uri' in one
      ? { path: pathOf(one.uri), position: one.range.start }
      : {
          path: pathOf(one.targetUri),
          position: one.targetSelectionRange.start,
        },
  );
}

export async function hoverAt(
  client: Client,
  place: SymbolLocation,
): Promise<string> {
  const hover = await client.request<Hover | null>(
    'textDocument/hover',
    paramsFor(place),
  );
  return [hover?.contents ?? []]
    .flat()
    .map((part) => (typeof part === 'string' ? part : part?.value))
    .filter(Boolean)
    .join('\n')
    .trim();
}

export function paramsFor({ path, position }: SymbolLocation): object {
  return { textDocument: { uri: uriOf(path) }, position };
}
