/**
 * Finds the errors that a change has caused. The server checks the changed
 * files and those that depend on them. Only if it finds errors is it then shown
 * the earlier texts, and what it says of those is taken away. So no baseline is
 * kept that could go stale, and a server can start after the change was made.
 */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { oneLine } from '../../platform/clip.ts';
import { ancestors } from '../../platform/paths.ts';
import { moduleNameOf } from '../code/languages.ts';
import { stampOf } from '../code/source-files.ts';
import type { Client, Texts } from './client.ts';
import { dependentsOf } from './dependents.ts';
import { Lines, offsetsOf } from './positions.ts';

export interface CodeError {
  path: string;
  /** Counted from 1. */
  line: number;
  message: string;
  /** The text of that line. */
  source: string;
}

export interface NewErrors {
  errors: CodeError[];
  /** How many files that may depend on the change were too many to check. */
  unchecked: number;
  /** The files with errors, as they were when they were read. */
  stamps: Map<string, string | undefined>;
}

/** What each changed file held before: null if it did not exist. */
export type EarlierTexts = ReadonlyMap<string, string | null>;

export async function findNewErrors(
  client: Client,
  earlier: EarlierTexts,
  mayRead: (path: string) => boolean,
): Promise<NewErrors> {
  const changed = await client.read(earlier.keys());
  const users = (await dependentsOf(client, earlier, changed)).filter(mayRead);
  const checked = users.slice(0, Math.max(client.maxOpen - changed.size, 1));
  const read = new Map(checked.map((path) => [path, stampOf(path)]));
  const errors: CodeError[] = [];
  for (const group of byProject([...changed.keys(), ...checked], client)) {
    const now = new Map([
      ...changed,
      ...(await client.read(group.filter((path) => !changed.has(path)))),
    ]);
    errors.push(
      ...(await newErrorsIn(
        group.filter((path) => now.has(path)),
        now,
        earlier,
        client,
      )),
    );
  }
  const stamps = [...read].filter(([path]) =>
    errors.some((one) => one.path === path),
  );
  return {
    errors,
    unchecked: users.length - checked.length,
    stamps: new Map(stamps),
  };
}

/**
 * TypeScript 7 may count a file to another loaded project that refers to its
 * own, and then finds no errors in it. So its projects are opened in turn.
 */
function byProject(
  paths: string[],
  { spec: { projectMarker } }: Client,
): string[][] {
  const projectOf = (path: string): string | undefined =>
    projectMarker &&
    ancestors(dirname(path)).find((one) =>
      existsSync(join(one, projectMarker)),
    );
  return [...Map.groupBy(paths, projectOf).values()];
}

/** `now` holds the texts of `paths`, and of all changed files that still exist. */
async function newErrorsIn(
  paths: string[],
  now: Texts,
  earlier: EarlierTexts,
  client: Client,
): Promise<CodeError[]> {
  client.show(now);
  const found = await currentErrors(client, now, paths);
  if (found.length === 0) return [];

  const before = new Map(now);
  for (const [path, text] of earlier) before.set(path, text ?? '');
  const failing = [...new Set(found.map(({ path }) => path))];
  const created = failing.filter((path) => earlier.get(path) === null);
  const deleted = [...earlier.keys()].filter((path) => !now.has(path));
  // A file that was moved takes its old errors along.
  const moved = created.length > 0 ? deleted : [];
  const suspects = [
    ...failing.filter((path) => !created.includes(path)),
    ...moved,
  ];
  client.show(before);
  const old = await currentErrors(client, before, suspects).finally(() =>
    client.show(now),
  );
  // A server cannot be made to believe in a deleted file, so its importers fail both times.
  const modules = deleted.map(moduleNameOf);
  const wereThere = old
    .filter(
      ({ source }) =>
        !modules.some((name) => offsetsOf(name, source).length > 0),
    )
    .flatMap((one) =>
      moved.includes(one.path)
        ? created.map((path) => ({ ...one, path }))
        : one,
    );
  return subtractErrors(found, wereThere);
}

/** The errors in `paths`, whose `texts` the server has been shown. */
export async function currentErrors(
  client: Client,
  texts: Texts,
  paths: readonly string[],
  onRefusal?: (error: unknown) => void,
): Promise<CodeError[]> {
  if (paths.length === 0) return [];
  return [...(await client.errorsIn(paths, onRefusal))].flatMap(
    ([path, errors]) => {
      const lines = new Lines(errors.length > 0 ? (texts.get(path) ?? '') : '');
      return errors
        .map((error) => ({
          path,
          line: error.range.start.line + 1,
          message: messageIn(error),
          source: lines.line(error.range.start.line).trim(),
        }))
        .sort((a, b) => a.line - b.line);
    },
  );
}

function messageIn({ message }: Diagnostic): string {
  return oneLine(typeof message === 'string' ? message : message.value);
}

/**
 * Each old error cancels one of the same words in its file: one on the same
 * text if there is one, since lines move, and otherwise any.
 */
export function subtractErrors(
  now: CodeError[],
  old: CodeError[],
): CodeError[] {
  const byWords = (error: CodeError): string =>
    // A message may name the line of another declaration, which moves too.
    `${error.path}\0${error.message.replace(/(?<=line |:)\d+/g, '')}`;
  const byText = (error: CodeError): string =>
    `${byWords(error)}\0${error.source}`;
  const byLine = (error: CodeError): string =>
    `${byText(error)}\0${error.line}`;
  let [left, unmatched] = [now, old];
  for (const keyOf of [byLine, byText, byWords]) {
    const groups = Map.groupBy(unmatched, keyOf);
    left = left.filter((error) => !groups.get(keyOf(error))?.pop());
    unmatched = [...groups.values()].flat();
  }
  return left;
}
