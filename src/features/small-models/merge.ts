import { isGrammar, type Language } from '../../services/code/languages.ts';
import {
  flatten,
  type Item,
  outlineOf,
  type Span,
} from '../../services/code/outline.ts';
import { indentOf, lineEnd, lineStart } from '../../services/code/strings.ts';
import {
  counterpartOf,
  importedNames,
  isMethod,
  pieceOf,
  squeeze,
} from './counterpart.ts';
import { isWholeFile, type Purpose, placeFragment } from './fragment.ts';

/** Holds a docstring's place while the code around it is indented. */
const DOCSTRING = '\0';
/** A line of a body that only stands for the real one. */
const STUB_LINE = /^[\s{}]*(?:pass|\.{3}|#.*|\/\/.*)?$/;
const ELLIPSIS_LINE = /^[ \t]*\.{3}$/m;
/** Such a function is a copy of the test, and no part of a fix. */
const TEST_NAME = /^(?:test|check$)/i;
const OVERLOADING: Language[] = ['java', 'cpp', 'c-sharp'];

type Splice = Span & { text: string };

/**
 * The file's text with a model's code in it. Each definition takes the place of
 * its namesake, so nothing that the model leaves out is lost. In a fix, what
 * the new code does not use, such as an example call, stays out.
 */
export async function merge(
  text: string,
  given: string,
  language: Language | undefined,
  purpose: Purpose,
): Promise<string> {
  if (!isGrammar(language)) return placeFragment(text, given, purpose);
  const old = await outlineOf(language, text);
  const code = dedent(given);
  const items = await outlineOf(language, code);
  const { isFix } = purpose;
  const overloaded = !isFix && OVERLOADING.includes(language);
  if (items.some(isDefinition)) {
    const isWhole = old.some(isDefinition)
      ? purpose.mayDrop && lacksOneDefinition(text, old, code, items)
      : isWholeFile(text, given, purpose);
    return isWhole
      ? given
      : new Merge(text, code, isFix, overloaded).run(old, items);
  }
  // A method parses only inside a class.
  const wrapped = `class _ {\n${code}}`;
  const [{ members = [] } = {}] =
    language === 'python' ? [] : await outlineOf(language, wrapped);
  const isKnown = ({ name, body }: Item): boolean =>
    !!body && flatten(old).some((one) => one.name === name);
  return members.some(isKnown)
    ? new Merge(text, wrapped, isFix, overloaded).run(old, members)
    : placeFragment(text, given, purpose);
}

function isDefinition({ kind }: Item): boolean {
  return kind === 'function' || kind === 'class';
}

/** Whether `code` is the file with one definition taken out, and nothing else. */
function lacksOneDefinition(
  text: string,
  old: Item[],
  code: string,
  items: Item[],
): boolean {
  const given = new Set(items.map((item) => squeeze(pieceOf(code, item).text)));
  const [gone, ...more] = old.filter(
    (item) => !given.has(squeeze(pieceOf(text, item).text)),
  );
  return (
    !!gone &&
    isDefinition(gone) &&
    more.length === 0 &&
    items.length < old.length
  );
}

class Merge {
  private readonly splices: Splice[] = [];

  constructor(
    private readonly text: string,
    private readonly code: string,
    private readonly isFixing: boolean,
    private readonly overloaded: boolean,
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
    const siblings = items.map((item) => pieceOf(this.code, item));
    for (const item of changed) {
      const counterpart = counterpartOf(
        pieceOf(this.code, item),
        siblings,
        this.text,
        old,
        this.overloaded,
      );
      if (counterpart) pairs.set(item, counterpart);
    }
    // Where it is given twice, the first is the old version, quoted.
    const latest = new Map(
      [...pairs].map(([item, counterpart]) => [counterpart, item]),
    );
    const needed = this.needed(changed, pairs, changed.length < items.length);
    const firstUser = old.find((one) =>
      flatten([one]).some(
        (inner) => latest.has(inner) && inner.kind !== 'variable',
      ),
    );
    for (const item of needed) {
      const counterpart = pairs.get(item);
      if (!counterpart) this.insert(item, this.homeOf(item, old), firstUser);
      else if (latest.get(counterpart) === item)
        this.replace(counterpart, item);
    }
  }

  /** The definitions that change, and whatever new they refer to. */
  private needed(
    changed: Item[],
    pairs: Map<Item, Item>,
    quotesSome: boolean,
  ): Item[] {
    const rewritten = changed.filter(
      (item) => pairs.has(item) && isDefinition(item),
    );
    if (!this.isFixing) {
      const isExample = (item: Item): boolean =>
        item.kind === 'statement' &&
        !pairs.has(item) &&
        changed.some(isDefinition);
      return changed.filter((item) => !isExample(item));
    }
    const fallback = changed.filter(
      (item) =>
        pairs.has(item) ||
        (isDefinition(item) && !quotesSome && !TEST_NAME.test(item.name)),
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
    return item.kind === 'import'
      ? importedNames(pieceOf(this.code, item))
      : [item.name];
  }

  private replace(counterpart: Item, item: Item): void {
    if (counterpart.members.length > 0 && item.kind === 'class') {
      this.replaceHeader(counterpart, item);
      this.mergeLevel(counterpart.members, item.members);
      return;
    }
    const { body } = item;
    const inner = body ? this.code.slice(body.start, body.end) : '';
    if (body && inner.split('\n').every((line) => STUB_LINE.test(line))) return;
    if (
      ELLIPSIS_LINE.test(inner) &&
      !ELLIPSIS_LINE.test(this.oldText(counterpart))
    )
      throw new Error(`Write ${item.name} out in full, with no "...".`);
    const isWrapped = item.outerStart < item.start;
    const start = isWrapped ? counterpart.outerStart : counterpart.start;
    const docstring =
      counterpart.docstring &&
      this.text.slice(counterpart.docstring.start, counterpart.docstring.end);
    const keepsDocstring = docstring && (this.isFixing || !item.docstring);
    const source = keepsDocstring
      ? this.withDocstringMark(item)
      : this.newText(item);
    const text = this.indented(source, item, start).replace(
      DOCSTRING,
      () => docstring ?? '',
    );
    if (squeeze(text) !== squeeze(this.text.slice(start, counterpart.end)))
      this.splices.push({ start, end: counterpart.end, text });
  }

  /** A model that shows one method often leaves out the class's bases, so only more counts. */
  private replaceHeader(counterpart: Item, item: Item): void {
    const end = lineEnd(this.text, counterpart.start);
    const header = this.code.slice(
      item.outerStart,
      lineEnd(this.code, item.start),
    );
    const isLonger = header.length > end - counterpart.outerStart;
    const areLinesOfTheirOwn =
      end < (counterpart.members[0]?.start ?? 0) &&
      item.outerStart + header.length < (item.members[0]?.start ?? Infinity);
    if (isLonger && areLinesOfTheirOwn)
      this.splices.push({
        start: counterpart.outerStart,
        end,
        text: this.indented(header, item, counterpart.start),
      });
  }

  /** The items among which a new one belongs. A method may come without its class. */
  private homeOf(item: Item, level: Item[]): Item[] {
    const isAmongMethods = level.some((one) =>
      isMethod(pieceOf(this.text, one)),
    );
    if (!isMethod(pieceOf(this.code, item)) || isAmongMethods) return level;
    const [only, other] = level.filter(({ members }) => members.length > 0);
    if (other) throw new Error(`Give ${item.name} inside its class.`);
    return only?.members ?? level;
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
    const first = old.find(isDefinition) ?? old[0];
    const last = old.findLast(isDefinition) ?? old.at(-1);
    const before = (one: Item | undefined): Item | undefined =>
      one && old[old.indexOf(one) - 1];
    const after = {
      import: old.findLast(({ kind }) => kind === 'import') ?? before(first),
      variable: this.isFixing ? before(user ?? first) : before(first),
      statement: old.at(-1),
      function:
        user && old.includes(user) && this.isFixing ? before(user) : last,
      class: last,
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
  return indentOf(text.slice(lineStart(text, index), index));
}

function dedent(code: string): string {
  const indent = /^([ \t]*)\S/m.exec(code)?.[1];
  return indent ? code.replace(new RegExp(`^${indent}`, 'gm'), '') : code;
}
