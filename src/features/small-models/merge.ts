import { isGrammar, type Language } from '../../services/code/languages.ts';
import {
  flatten,
  type Item,
  outlineOf,
  type Span,
} from '../../services/code/outline.ts';
import { lineEnd, lineStart, similarity } from '../../services/code/strings.ts';
import { placeFragment } from './fragment.ts';

/** Holds a docstring's place while the code around it is indented. */
const DOCSTRING = '\0';
/** A body that only stands for the real one. */
const STUB = /^[\s{}]*(?:(?:pass|\.{3}|#.*|\/\/.*)[\s{}]*)*$/;

type Splice = Span & { text: string };

/**
 * The file's text with a model's code in it. Each definition takes the place of
 * the one with its name, so nothing that the model leaves out is lost. While
 * `isMending`, what the fix does not use, such as an example call, stays out.
 */
export async function merge(
  text: string,
  given: string,
  language: Language | undefined,
  isMending: boolean,
): Promise<string> {
  if (!isGrammar(language)) return placeFragment(text, given);
  const old = await outlineOf(language, text);
  const code = dedent(given);
  const defines = (items: Item[]): boolean =>
    items.some(({ members, body }) => body || members.length > 0);
  const items = await outlineOf(language, code);
  if (defines(items) && defines(old))
    return new Merge(text, code, isMending).run(old, items);
  // A method parses only inside a class.
  const wrapped = `class _ {\n${code}}`;
  const methods =
    language === 'python'
      ? []
      : ((await outlineOf(language, wrapped))[0]?.members ?? []);
  const isMethod = ({ name, body }: Item): boolean =>
    !!body && flatten(old).some((one) => one.name === name);
  return methods.some(isMethod)
    ? new Merge(text, wrapped, isMending).run(old, methods)
    : placeFragment(text, given);
}

class Merge {
  private readonly splices: Splice[] = [];

  constructor(
    private readonly text: string,
    private readonly code: string,
    private readonly isMending: boolean,
  ) {}

  run(old: Item[], items: Item[]): string {
    this.mergeLevel(old, items);
    return this.splices
      .map((splice, order) => ({ ...splice, order }))
      .sort((a, b) => b.start - a.start || b.end - a.end || b.order - a.order)
      .reduce(
        (text, { start, end, text: part }) =>
          text.slice(0, start) + part + text.slice(end),
        this.text,
      );
  }

  private mergeLevel(old: Item[], items: Item[]): void {
    const known = new Set(old.map((item) => squeeze(this.oldText(item))));
    const changed = items.filter(
      (item) => !known.has(squeeze(this.newText(item))),
    );
    const pairs = new Map<Item, Item>();
    for (const item of changed) {
      const twin = this.twinOf(item, old, items);
      if (twin) pairs.set(item, twin);
    }
    // Where it is given twice, the first is the old version, quoted.
    const latest = new Map([...pairs].map(([item, twin]) => [twin, item]));
    const needed = this.needed(changed, pairs, changed.length < items.length);
    const firstUser = old.find((one) =>
      flatten([one]).some(
        (inner) => latest.has(inner) && inner.kind !== 'variable',
      ),
    );
    for (const item of needed) {
      const twin = pairs.get(item);
      if (!twin) this.insert(item, old, firstUser);
      else if (latest.get(twin) === item) this.replace(twin, item);
    }
  }

  /** The definitions that change, and whatever new they refer to. */
  private needed(
    changed: Item[],
    pairs: Map<Item, Item>,
    quotesSome: boolean,
  ): Item[] {
    const isDefinition = ({ kind }: Item): boolean =>
      kind === 'function' || kind === 'class';
    const rewritten = changed.filter(
      (item) => pairs.has(item) && isDefinition(item),
    );
    if (!this.isMending) {
      const isExample = (item: Item): boolean =>
        item.kind === 'statement' &&
        !pairs.has(item) &&
        changed.some(isDefinition);
      return changed.filter((item) => !isExample(item));
    }
    const fallback = changed.filter(
      (item) => pairs.has(item) || (isDefinition(item) && !quotesSome),
    );
    const needed = new Set(rewritten.length > 0 ? rewritten : fallback);
    for (const user of needed) {
      const words = new Set(this.newText(user).match(/[\w$]+/g));
      for (const item of changed) {
        if (
          this.namesOf(item).some(
            (name) => words.has(name) && name !== user.name,
          )
        )
          needed.add(item);
      }
    }
    return changed.filter((item) => needed.has(item));
  }

  private namesOf(item: Item): string[] {
    if (item.kind !== 'import') return [item.name];
    const words =
      this.newText(item)
        .replace(/^from \S+/, '')
        .match(/[\w$]+/g) ?? [];
    return words.filter(
      (word) => !/^(import|from|as|const|let|var|require)$/.test(word),
    );
  }

  /** The item of the file that `item` is a new version of. */
  private twinOf(item: Item, old: Item[], siblings: Item[]): Item | undefined {
    if (item.kind === 'import') return undefined;
    const text = this.newText(item);
    const likeness = (one: Item): number => similarity(this.oldText(one), text);
    const mostAlike = (all: Item[]): Item | undefined =>
      all.toSorted((a, b) => likeness(b) - likeness(a))[0];
    const isAbsent = (one: Item): boolean =>
      !siblings.some((other) =>
        one.name
          ? other.name === one.name
          : squeeze(this.newText(other)) === squeeze(this.oldText(one)),
      );
    if (!item.name)
      return mostAlike(
        old.filter(
          (one) =>
            one.kind === 'statement' && isAbsent(one) && likeness(one) > 0.6,
        ),
      );
    const pool =
      item.kind === 'variable'
        ? old.filter(({ kind }) => kind === 'variable')
        : flatten(old);
    const isRenamed = (one: Item): boolean =>
      !!one.body &&
      isAbsent(one) &&
      squeeze(this.oldText(one).replaceAll(one.name, item.name)) ===
        squeeze(text);
    return (
      mostAlike(pool.filter(({ name }) => name === item.name)) ??
      old.find(isRenamed)
    );
  }

  private replace(twin: Item, item: Item): void {
    if (twin.members.length > 0 && item.kind === 'class') {
      this.mergeLevel(twin.members, item.members);
      return;
    }
    const { body } = item;
    if (body && STUB.test(this.code.slice(body.start, body.end))) return;
    const isWrapped = item.outerStart < item.start;
    const start = isWrapped ? twin.outerStart : twin.start;
    const docstring =
      twin.docstring &&
      this.text.slice(twin.docstring.start, twin.docstring.end);
    const keepsDocstring = docstring && (this.isMending || !item.docstring);
    const source = keepsDocstring
      ? this.withDocstringMark(item)
      : this.newText(item);
    const text = this.indented(source, item, start).replace(
      DOCSTRING,
      () => docstring ?? '',
    );
    if (squeeze(text) !== squeeze(this.text.slice(start, twin.end)))
      this.splices.push({ start, end: twin.end, text });
  }

  private withDocstringMark({
    outerStart,
    end,
    docstring,
    body,
  }: Item): string {
    const { code } = this;
    if (docstring)
      return (
        code.slice(outerStart, docstring.start) +
        DOCSTRING +
        code.slice(docstring.end, end)
      );
    const at = body?.start ?? end;
    const lead = code.slice(lineStart(code, at), at);
    const indent = lead.trim() ? `${indentAt(code, at)}    ` : lead;
    const head = lead.trim()
      ? `${code.slice(outerStart, at).trimEnd()}\n${indent}`
      : code.slice(outerStart, at);
    return `${head}${DOCSTRING}\n${indent}${code.slice(at, end)}`;
  }

  /** An import joins the others, a helper comes before its user, and the rest goes last. */
  private insert(item: Item, old: Item[], user: Item | undefined): void {
    const isDefinition = ({ kind }: Item): boolean =>
      kind === 'function' || kind === 'class';
    const first = old.find(isDefinition) ?? old[0];
    const before = (one: Item | undefined): Item | undefined =>
      one && old[old.indexOf(one) - 1];
    const after = {
      import: old.findLast(({ kind }) => kind === 'import') ?? before(first),
      variable: this.isMending ? before(user ?? first) : before(first),
      statement: old.at(-1),
      function:
        user && this.isMending ? before(user) : old.findLast(isDefinition),
      class: old.findLast(isDefinition),
    }[item.kind];
    const model = (after ?? first)?.outerStart ?? 0;
    const text =
      indentAt(this.text, model) +
      this.indented(this.newText(item), item, model);
    const gap = isDefinition(item) ? '\n\n' : '\n';
    const top = this.text.startsWith('#!') ? lineEnd(this.text, 0) + 1 : 0;
    const opening = indentAt(this.text, model)
      ? lineStart(this.text, model)
      : top;
    const at = after ? lineEnd(this.text, after.end) : opening;
    this.splices.push({
      start: at,
      end: at,
      text: after ? gap + text : `${text}\n\n`,
    });
  }

  /** Moves an item's later lines from its own indentation to that of the file at `at`. */
  private indented(source: string, item: Item, at: number): string {
    const own = new RegExp(
      `\\n${indentAt(this.code, item.outerStart)}(?=.)`,
      'g',
    );
    return source.replace(own, `\n${indentAt(this.text, at)}`);
  }

  private oldText({ outerStart, end }: Item): string {
    return this.text.slice(outerStart, end);
  }

  private newText({ outerStart, end }: Item): string {
    return this.code.slice(outerStart, end);
  }
}

function indentAt(text: string, index: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, index), index))?.[0] ?? '';
}

function dedent(code: string): string {
  const indent = /^([ \t]*)\S/m.exec(code)?.[1];
  return indent ? code.replace(new RegExp(`^${indent}`, 'gm'), '') : code;
}

/** Blank lines and the ends of lines are no change. */
function squeeze(code: string): string {
  return code.replace(/;?[ \t]*$/gm, '').replace(/\n+/g, '\n');
}
