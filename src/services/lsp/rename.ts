/** Works out a rename in memory. Nothing here writes a file. */
import type { TextEdit, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { isFolder } from '../../platform/find-file.ts';
import type { Client } from './client.ts';
import { applyEdits, Lines, offsetsOf, pathOf } from './positions.ts';
import {
  type FoundSymbol,
  openUsers,
  paramsFor,
  placesOf,
  type SymbolLocation,
} from './symbols.ts';

export interface RenamedFile {
  path: string;
  /** Set if the file is renamed too, as a Java class's is. */
  newPath?: string;
  before: string;
  after: string;
}

/** How many modules deep a name is followed through re-exports. */
const MAX_ALIASES = 20;
/** These languages have no shorthand such as `{ name }`, so a name can simply be replaced. */
const PLAIN_NAMES = /\.(pyi?|go|c|h)$/i;
const MAX_QUESTIONS = 2000;

type Edits = Map<string, TextEdit[]>;

export async function planRename(
  client: Client,
  symbol: FoundSymbol,
  newName: string,
): Promise<RenamedFile[]> {
  const texts = await openUsers(client, symbol);
  const plan = new RenamePlan(client, texts, symbol.name, newName);
  // At a use, TypeScript would only add `old as new` to that file's import.
  const definition = symbol.definitions.find(({ path, position }) => {
    const lines = new Lines(texts.get(path) ?? '');
    return lines.text.startsWith(symbol.name, lines.offsetOf(position));
  });
  try {
    await plan.renameAt(definition ?? symbol);
    return plan.files();
  } finally {
    client.show(texts);
  }
}

/**
 * Servers stop at a re-export: TypeScript's leave `new as old`, and Python's
 * rename only one side of `old as old`. clangd reads a lone header as C++, and
 * so misses its users in C. The plan follows the name through all of these.
 */
class RenamePlan {
  readonly #after: Map<string, string>;
  readonly #moves = new Map<string, string>();
  /** The files in which TypeScript has kept the old name as an alias. */
  readonly #aliased = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly before: Map<string, string>,
    private readonly oldName: string,
    private readonly newName: string,
  ) {
    this.#after = new Map(before);
  }

  async renameAt(start: SymbolLocation): Promise<void> {
    const kept = `${this.newName} as ${this.oldName}`;
    let place: SymbolLocation | undefined = start;
    for (let round = 0; place && round <= MAX_ALIASES; round++) {
      const all = await this.#ask(place);
      if (all.size > 0 && PLAIN_NAMES.test(place.path))
        await this.#complete(all);
      for (const [path, edits] of all) {
        this.#after.set(path, applyEdits(this.#after.get(path) ?? '', edits));
        if (edits.some(({ newText }) => newText.endsWith(kept)))
          this.#aliased.add(path);
      }
      this.client.show(this.#after);
      [place] = [...this.#aliased].flatMap((path) =>
        this.#placesEnding(kept, path),
      );
    }
  }

  files(): RenamedFile[] {
    const { newName } = this;
    return [...this.#after]
      .map(([path, text]) => ({
        path,
        newPath: this.#moves.get(path),
        before: this.before.get(path) ?? '',
        after: this.#aliased.has(path) ? withoutSelfAlias(text, newName) : text,
      }))
      .filter((file) => file.newPath || file.before !== file.after);
  }

  /** Adds each use that the server leaves out, though it says that a renamed place defines it. */
  async #complete(edits: Edits): Promise<void> {
    const isEdited = ({
      path,
      position: { line, character },
    }: SymbolLocation): boolean =>
      (edits.get(path) ?? []).some(
        ({ range: { start, end } }) =>
          (start.line < line ||
            (start.line === line && start.character <= character)) &&
          (line < end.line || (line === end.line && character < end.character)),
      );
    const others = [...this.#after.keys()]
      .flatMap((path) => this.#placesEnding(this.oldName, path))
      .filter((place) => !isEdited(place))
      .slice(0, MAX_QUESTIONS);
    const left = new Map<SymbolLocation, SymbolLocation[]>();
    for (const place of others)
      left.set(place, await placesOf(this.client, 'definition', place));
    // In C a use leads to the function's body, and that to its prototype.
    for (let before = Infinity; left.size < before; ) {
      before = left.size;
      for (const [place, definitions] of left) {
        if (definitions.length === 0 || !definitions.every(isEdited)) continue;
        const { path, position: start } = place;
        const end = {
          ...start,
          character: start.character + this.oldName.length,
        };
        edits
          .getOrInsert(path, [])
          .push({ range: { start, end }, newText: this.newName });
        left.delete(place);
      }
    }
  }

  /**
   * A server counts columns in its own reading of a file that is not open, which
   * a BOM or a legacy encoding would shift. So such files are opened, and it is asked again.
   */
  async #ask(place: SymbolLocation): Promise<Edits> {
    const answer = await this.client.request<WorkspaceEdit | null>(
      'textDocument/rename',
      {
        ...paramsFor(place),
        newName: this.newName,
      },
    );
    const edits = editsIn(answer ?? {}, this.#moves);
    const closed = [...edits.keys(), ...this.#moves.keys()].filter(
      (path) => !this.#after.has(path),
    );
    if (closed.length === 0) return edits;
    const opened = await this.client.read(closed);
    for (const path of closed) {
      const text = opened.get(path);
      if (text === undefined)
        throw new Error(
          `The rename would change ${path}, which is over 2 MB or cannot be read.`,
        );
      this.#after.set(path, text);
      this.before.set(path, text);
    }
    this.client.show(this.#after);
    return this.#ask(place);
  }

  /** The places of the old name where it ends `phrase`. */
  #placesEnding(phrase: string, path: string): SymbolLocation[] {
    const text = this.#after.get(path) ?? '';
    const lines = new Lines(text);
    return offsetsOf(phrase, text).map((at) => ({
      path,
      position: lines.positionOf(at + phrase.length - this.oldName.length),
    }));
  }
}

/** Shortens `name as name`, but not `rawName as Name`, which only ends like it. */
function withoutSelfAlias(text: string, name: string): string {
  const alias = `${name} as ${name}`;
  return offsetsOf(alias, text).reduceRight(
    (rest, at) => rest.slice(0, at) + name + rest.slice(at + alias.length),
    text,
  );
}

function editsIn(
  { changes = {}, documentChanges }: WorkspaceEdit,
  moves: Map<string, string>,
): Edits {
  const edits: Edits = new Map();
  const add = (uri: string, some: TextEdit[]): void => {
    const named = pathOf(uri);
    const [path = named] = [...moves].find(([, to]) => to === named) ?? [];
    edits.getOrInsert(path, []).push(...some);
  };
  if (!documentChanges?.length)
    for (const [uri, some] of Object.entries(changes)) add(uri, some);
  for (const change of documentChanges ?? []) {
    if ('textDocument' in change)
      add(change.textDocument.uri, change.edits as TextEdit[]);
    else if (change.kind === 'rename' && !isFolder(pathOf(change.oldUri)))
      moves.set(pathOf(change.oldUri), pathOf(change.newUri));
    else
      throw new Error(
        'This rename would move a folder, or create or delete files. Make it with commands and edits.',
      );
  }
  return edits;
}
