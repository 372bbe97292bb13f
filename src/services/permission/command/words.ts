import { readdirSync } from 'node:fs';
import type { Word, WordPart } from 'unbash';
import type { Findings } from './findings.ts';
import { physicalPath } from './paths.ts';

/** A word after the expansions that need nothing to be run. */
export interface Argument {
  /** Unquoted. Globs and unknown expansions stay as written. */
  text: string;
  known: boolean;
  /** What the program gets: a glob's matches, or else `text`. */
  values: string[];
}

/** Word text in which every character that the shell takes literally has a backslash. */
interface Escaped {
  source: string;
  known: boolean;
}

const protect = (text: string): string =>
  text.replace(/[\\*?[\]{},~]/g, '\\$&');
const unprotect = (text: string): string => text.replace(/\\(.)/gs, '$1');
const unprotected = (text: string): string => text.replace(/\\./gs, '__');
const isGlob = (source: string): boolean =>
  /[*?]|\[[^[]*\]|\[\[/.test(unprotected(source));

export function literal(text: string): Argument {
  return { text, known: true, values: [text] };
}

export function expandWord(word: Word, found: Findings): Argument[] {
  const { source, known } = word.parts
    ? joinParts(word.parts, false, found)
    : bare(word.text);
  return expandBraces(source, found).map((choice) => {
    const pattern =
      found.home && /^[~{]/.test(word.text)
        ? choice.replace(/^~(?=\/|$)/, () => protect(found.home ?? ''))
        : choice;
    const text = unprotect(pattern);
    if (!known || /^~|\{[^{}]*\.\.|^\w+=~/.test(unprotected(pattern)))
      return { ...literal(text), known: false };
    if (!isGlob(pattern)) return literal(text);
    const matches = found.folders.flatMap((folder) =>
      expandGlob(pattern, folder, found),
    );
    // Bun's globs lack character classes, and old shells let `.*` match `..`.
    const exact =
      found.globBudget > 0 &&
      !/\[[:=.\]]|(^|\/)\.\.?[*?[]+(\/|$)|(^|\/)\.\[/.test(pattern);
    return {
      text,
      known: exact,
      values: matches.length > 0 ? matches : [text],
    };
  });
}

function bare(text: string): Escaped {
  return {
    source: text.replace(/\\./gs, (pair) => (pair === '\\\n' ? '' : pair)),
    known: !/\$[^/]/.test(unprotected(text)),
  };
}

function joinParts(
  parts: readonly WordPart[],
  quoted: boolean,
  found: Findings,
): Escaped {
  const pieces = parts.map((part) => escapePart(part, quoted, found));
  return {
    source: pieces.map((piece) => piece.source).join(''),
    known: pieces.every((piece) => piece.known),
  };
}

function escapePart(part: WordPart, quoted: boolean, found: Findings): Escaped {
  switch (part.type) {
    case 'Literal':
      return quoted
        ? { source: protect(part.value), known: true }
        : bare(part.text);
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return { source: protect(part.value), known: !part.value.includes('\0') };
    case 'DoubleQuoted':
    case 'LocaleString':
      return joinParts(part.parts, true, found);
    case 'Glob':
    case 'BraceExpansion':
      return { source: part.text, known: !/['"$`(]/.test(part.text) };
    default: {
      const variable = /^\$\{?(HOME|PWD)(?::?\?[^}]*)?\}?$/.exec(
        part.text,
      )?.[1];
      const onlyFolder =
        found.folders.length === 1 ? found.folders[0] : undefined;
      const value = variable && (variable === 'HOME' ? found.home : onlyFolder);
      if (!value) return { source: protect(part.text), known: false };
      return {
        source: protect(value),
        known: quoted || !/[\s*?[]/.test(value),
      };
    }
  }
}

function expandBraces(source: string, found: Findings): string[] {
  found.spend(1 + (source.length >> 6));
  const groups: number[][] = [];
  for (const { 0: mark, index } of unprotected(source).matchAll(/[{},]/g)) {
    if (mark === '{') groups.push([]);
    groups.at(-1)?.push(index);
    const cuts = mark === '}' ? groups.pop() : undefined;
    if (!cuts || cuts.length < 3) continue;
    const [before, after] = [source.slice(0, cuts[0]), source.slice(index + 1)];
    const choices = cuts
      .slice(0, -1)
      .map((cut, at) => source.slice(cut + 1, cuts[at + 1]));
    return choices.flatMap((choice) =>
      expandBraces(before + choice + after, found),
    );
  }
  return [source];
}

function expandGlob(
  pattern: string,
  folder: string,
  found: Findings,
): string[] {
  let paths = [''];
  for (const [index, segment] of pattern.split('/').entries()) {
    const prefixes = index === 0 ? paths : paths.map((path) => `${path}/`);
    found.spend(prefixes.length);
    paths = prefixes.flatMap((prefix) => {
      if (!isGlob(segment)) return [prefix + unprotect(segment)];
      return matchingNames(physicalPath(folder, prefix), segment, found).map(
        (name) => prefix + name,
      );
    });
  }
  return paths;
}

function matchingNames(
  folder: string,
  segment: string,
  found: Findings,
): string[] {
  if (found.globBudget <= 0) return [];
  const glob = new Bun.Glob(
    segment.replace(/\\.|[{}]|^!/gs, (mark) =>
      mark.length > 1 ? unescapeLetter(mark) : `\\${mark}`,
    ),
  );
  try {
    const names = readdirSync(folder).slice(0, found.globBudget);
    found.globBudget -= names.length;
    return names.filter(
      (name) =>
        (!name.startsWith('.') || /^\\?\./.test(segment)) && glob.match(name),
    );
  } catch {
    return [];
  }
}

/** To Bun, but not to a shell, `\n` in a glob is a newline. */
function unescapeLetter(pair: string): string {
  return /\w/.test(pair) ? pair.slice(1) : pair;
}
