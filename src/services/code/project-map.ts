/**
 * Maps a folder within a budget. All its files are ranked by their scans, the
 * best are parsed, and their declarations compete for the room.
 */
import { sep } from 'node:path';
import { withSlashes } from '../../platform/paths.ts';
import { plural } from '../../protocol/words.ts';
import type { Declaration } from './declarations.ts';
import { isTestFile } from './languages.ts';
import { outlineLine } from './outline-text.ts';
import type { ProjectIndex, SourceFile } from './project-index.ts';
import type { SymbolQuery } from './query.ts';
import { hashOf, hasWord } from './scan.ts';
import { countUses } from './uses.ts';

/** Parsing this much takes about a second. */
const MAX_PARSED_BYTES = 2_000_000;
const MAX_PARSED_FILES = 60;
/** A symbol that the scans missed is looked for in this much more. */
const MAX_SEARCHED_BYTES = 10_000_000;
const NOTE_CHARS = 400;
/** A full fit outweighs any number of uses. */
const FIT_WEIGHT = 1000;

export interface MapRequest {
  index: ProjectIndex;
  files: SourceFile[];
  query: SymbolQuery | undefined;
  cwd: string;
  /** In characters. */
  room: number;
  signal: AbortSignal;
}

interface Ranked {
  file: SourceFile;
  /** From the working folder. */
  name: string;
  uses: Float32Array;
  /** Tests and the like matter less. */
  weight: number;
  score: number;
}

interface Candidate {
  from: Ranked;
  declaration: Declaration;
  /** The declarations around it, which are shown with it. */
  owners: Declaration[];
  fit: number;
  score: number;
}

export async function mapProject(request: MapRequest): Promise<string> {
  const { query, files } = request;
  const ranked = rankFiles(request);
  const best = ranked.slice(0, MAX_PARSED_FILES);
  const all = await candidatesIn(best, MAX_PARSED_BYTES, request);
  if (query?.symbol) return findSymbol(query.symbol.name, all, ranked, request);
  const { text, shown, count } = render(all, request.room);
  const missed = query && !all.some(({ fit }) => fit > 0);
  const others = ranked.filter((one) => !shown.has(one));
  const isWhole = count === all.length && best.length === files.length;
  return [
    missed && '[No name fits the query.]',
    text,
    !isWhole &&
      `[The most ${query && !missed ? 'fitting' : 'used'} declarations, from ${shown.size} of ${plural(files.length, 'file')}.${foldersOf(others)} Narrow it with path or query.]`,
    isWhole && !text && 'These files declare nothing.',
  ]
    .filter(Boolean)
    .join('\n');
}

async function findSymbol(
  name: string,
  candidates: Candidate[],
  ranked: Ranked[],
  request: MapRequest,
): Promise<string> {
  const hash = hashOf(name);
  const users = ranked.filter(({ file }) => hasWord(file.words, hash));
  const parsed = new Set(candidates.map(({ from }) => from));
  // A scan misses some declarations, such as fields.
  const more = candidates.some(({ fit }) => fit >= 1)
    ? []
    : await candidatesIn(
        users.filter((one) => !parsed.has(one)),
        MAX_SEARCHED_BYTES,
        request,
      );
  const fitting = [...candidates, ...more].filter(({ fit }) => fit > 0);
  const exact = fitting.filter(({ fit }) => fit >= 0.9);
  const { text, shown, count } = render(
    exact.length > 0 ? exact : fitting,
    exact.length > 0 ? request.room : request.room / 2,
  );
  const isCut =
    count < exact.length ||
    users.some(
      (one) =>
        !shown.has(one) &&
        one.file.nameHashes.includes(hash) &&
        !one.file.declarations,
    );
  const inFiles = `The word is in ${plural(users.length, 'file')}.`;
  if (exact.length > 0)
    return `${text}\n[${inFiles}${isCut ? ' More of them declare it: narrow it with path.' : ''}]`;
  return `No declaration named ${name} was found. ${inFiles}${text && ` Similar names:\n${text}`}`;
}

function rankFiles({ files, query, cwd }: MapRequest): Ranked[] {
  const hashes = query?.names.map(hashOf) ?? [];
  return countUses(files)
    .map((uses, at): Ranked => {
      const file = files[at] as SourceFile;
      const name = withSlashes(
        file.path.startsWith(cwd + sep)
          ? file.path.slice(cwd.length + 1)
          : file.path,
      );
      const isAside =
        isTestFile(name) ||
        /(^|\/)(vendor|third_party|examples?|fixtures|testdata|dist)\//.test(
          name,
        );
      const weight = isAside ? 0.1 : 1;
      const used = uses.reduce((sum, count) => sum + Math.sqrt(count), 0);
      let score = Math.log1p(used) * weight;
      if (query) {
        const fit = query.mayFit(file.names)
          ? file.names
              .split(' ')
              .reduce((most, one) => Math.max(most, query.fit(one)), 0)
          : 0;
        const said = hashes.filter((hash) => hasWord(file.words, hash)).length;
        score +=
          FIT_WEIGHT * (fit + pathFit(name, query)) * (isAside ? 0.7 : 1) +
          (10 * said) / Math.max(hashes.length, 1);
      }
      return { file, name, uses, weight, score };
    })
    .sort((a, b) => b.score - a.score || (a.name < b.name ? -1 : 1));
}

function pathFit(name: string, query: SymbolQuery): number {
  return query.symbol || !query.mayFit(name) ? 0 : query.fit(name) / 2;
}

async function candidatesIn(
  files: Ranked[],
  maxBytes: number,
  { index, query, signal }: MapRequest,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  let bytes = 0;
  for (const from of files) {
    if (bytes > maxBytes) break;
    bytes += from.file.size;
    if (!from.file.declarations) await new Promise(setImmediate);
    signal.throwIfAborted();
    const uses = new Map(
      from.file.names.split(' ').map((name, at) => [name, from.uses[at] ?? 0]),
    );
    const inPath = query ? pathFit(from.name, query) : 0;
    const around: Declaration[] = [];
    for (const declaration of await index.declarationsOf(from.file)) {
      const { name, owner, depth, isValue } = declaration;
      around.length = Math.min(depth, around.length);
      const wantedOwner = query?.symbol?.owner;
      const isElsewhere = wantedOwner && owner && owner !== wantedOwner;
      const fit = (query?.fit(name) ?? 0) * (isElsewhere ? 0.8 : 1);
      const used = (uses.get(name) ?? 0) + 0.01;
      const kind = (isValue ? 0.3 : 1) * (depth > 0 ? 0.3 : 1);
      const score =
        Math.log1p(used * kind) * from.weight +
        FIT_WEIGHT * (fit + inPath) * (from.weight * kind) ** 0.15;
      candidates.push({ from, declaration, owners: [...around], fit, score });
      around.push(declaration);
    }
  }
  return candidates;
}

/** Takes the best candidates that fit, and shows them by file, the best file first. */
function render(
  candidates: Candidate[],
  room: number,
): { text: string; shown: Map<Ranked, unknown>; count: number } {
  const shown = new Map<Ranked, Set<Declaration>>();
  let left = room - NOTE_CHARS;
  let count = 0;
  for (const { from, declaration, owners } of candidates.toSorted(
    (a, b) => b.score - a.score,
  )) {
    const chosen = shown.get(from);
    const added = [...owners, declaration].filter((one) => !chosen?.has(one));
    left -= added.reduce(
      (sum, one) => sum + outlineLine(one).length + 3,
      chosen ? 0 : from.name.length + 1,
    );
    if (left < 0) break;
    count++;
    shown.set(from, new Set([...(chosen ?? []), ...added]));
  }
  const lines = [...shown].flatMap(([{ name }, chosen]) => [
    name,
    ...[...chosen]
      .sort((a, b) => a.nameIndex - b.nameIndex)
      .map((one) => `  ${outlineLine(one)}`),
  ]);
  return { text: lines.join('\n'), shown, count };
}

/** Where most of `files` are, so that the model can look there next. */
function foldersOf(files: Ranked[]): string {
  const groups = Map.groupBy(files, ({ name }) =>
    name.split('/').slice(0, -1).slice(0, 2).join('/'),
  );
  const largest = [...groups]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, 6)
    .map(([folder, all]) => `${folder.slice(-36) || '.'}/ (${all.length})`);
  return largest.length > 0 ? ` Others are in ${largest.join(', ')}.` : '';
}
