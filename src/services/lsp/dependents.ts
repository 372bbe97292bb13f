/**
 * Most servers check only the files that are open, so minicode must know which
 * to open. It takes those that name the changed module or a changed declaration.
 */
import { dirname } from 'node:path';
import { declarationsOf } from '../code/declarations.ts';
import { isGrammar, languageOf, moduleNameOf } from '../code/languages.ts';
import { commonEnds, lineEnd, lineStart } from '../code/strings.ts';
import type { Client, Texts } from './client.ts';
import type { EarlierTexts } from './new-errors.ts';
import { Lines } from './positions.ts';

const MAX_NAMES = 200;

/** The files that a change may break, the likeliest first. */
export async function dependentsOf(
  client: Client,
  earlier: EarlierTexts,
  now: Texts,
): Promise<string[]> {
  const modules = new Set<string>();
  const names = new Set<string>();
  for (const [path, before] of earlier) {
    modules.add(moduleNameOf(languageOf(path) === 'go' ? dirname(path) : path));
    for (const name of await changedNames(
      path,
      before ?? '',
      now.get(path) ?? '',
    ))
      if (names.size < MAX_NAMES) names.add(name);
  }
  const mentions = await client.mentions(
    [...modules, ...names].filter(Boolean),
  );
  const spread = new Map<string, number>();
  for (const words of mentions.values())
    for (const word of words) spread.set(word, (spread.get(word) ?? 0) + 1);
  // A rare word is better evidence than a common one, and a name with its module best.
  const scoreOf = (words: Set<string>): number =>
    [...words].reduce(
      (sum, word) =>
        sum + (names.has(word) ? 1 : 0.1) / (spread.get(word) ?? 1),
      words.isDisjointFrom(modules) || words.isDisjointFrom(names) ? 0 : 1,
    );
  return [...mentions]
    .filter(([path]) => !earlier.has(path))
    .map(([path, words]) => ({ path, score: scoreOf(words) }))
    .sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1))
    .map(({ path }) => path);
}

/** The declarations whose text differs, or else the words on the lines that do. */
async function changedNames(
  path: string,
  before: string,
  after: string,
): Promise<string[]> {
  const [old, current] = [
    await textsByName(path, before),
    await textsByName(path, after),
  ];
  const names = [...new Set([...old.keys(), ...current.keys()])].filter(
    (name) => old.get(name) !== current.get(name),
  );
  if (names.length > 0) return names;
  const [head, tail] = commonEnds(before, after);
  const [gone, come] = [before, after].map(
    (text) =>
      new Set(
        text
          .slice(lineStart(text, head), lineEnd(text, text.length - tail))
          .match(/[\p{L}_$][\p{L}\p{N}_$]+/gu),
      ),
  ) as [Set<string>, Set<string>];
  return [...(isGrammar(languageOf(path)) ? gone.difference(come) : gone)];
}

async function textsByName(
  path: string,
  text: string,
): Promise<Map<string, string>> {
  const grammar = languageOf(path);
  const all = isGrammar(grammar) ? await declarationsOf(grammar, text) : [];
  const lines = new Lines(text);
  const texts = new Map<string, string>();
  for (const { name, line, endLine } of all ?? []) {
    // A decorator on the line above changes a declaration too.
    const start = lines.offsetOf({ line: Math.max(line - 2, 0), character: 0 });
    const end = lines.offsetOf({ line: endLine, character: 0 });
    if (/^[\p{L}\p{N}_$]+$/u.test(name))
      texts.set(name, (texts.get(name) ?? '') + text.slice(start, end));
  }
  return texts;
}
