import { Numbering } from './docx-lists.ts';
import type { Section } from './formats.ts';
import { table } from './markdown.ts';
import {
  attribute,
  child,
  children,
  type Element,
  linked,
  nameOf,
  OfficeFile,
  ownText,
} from './office.ts';

/** Word's own limit. */
const MAX_COLUMNS = 63;

/** Deleted text, settings, and second copies of what is shown. */
const UNSEEN = /^(del|moveFrom|Fallback|rt|\w+Pr)$/;

export async function docxSections(bytes: Uint8Array): Promise<Section[]> {
  const file = await OfficeFile.open(bytes);
  const { root, links } = await file.main('document');
  const part = (kind: string): Promise<Element | undefined> =>
    file.part(linked(links, kind));
  const writer = new Writer(
    new Map(links.map(({ id, target }) => [id, target])),
    byAttribute(children(await part('styles'), 'style'), 'styleId'),
    new Numbering(await part('numbering')),
  );
  const blocks = [writer.content(root).trim()];
  for (const kind of ['footnote', 'endnote', 'comment']) {
    for (const note of children(await part(`${kind}s`), kind)) {
      const text = writer.content(note).trim();
      if (text) blocks.push(`${noteMark(kind, note)}: ${text}`);
    }
  }
  return [{ markdown: blocks.join('\n\n') }];
}

function noteMark(kind: string, element: Element): string {
  return `[^${kind}${attribute(element, 'id')}]`;
}

function byAttribute(elements: Element[], name: string): Map<string, Element> {
  return new Map(elements.map((one) => [attribute(one, name) ?? '', one]));
}

/** Writes the text as it stands with all tracked changes accepted. */
class Writer {
  constructor(
    private readonly links: Map<string, string>,
    private readonly styles: Map<string, Element>,
    private readonly numbering: Numbering,
  ) {}

  content(parent: Element): string {
    return children(parent)
      .map((element) => this.#element(element))
      .join('');
  }

  #element(element: Element): string {
    const name = nameOf(element);
    switch (name) {
      case 't':
        return ownText(element);
      case 'tab':
        return '\t';
      case 'br':
      case 'cr':
        return '\n';
      case 'noBreakHyphen':
        return '-';
      case 'p':
        return this.#paragraph(element);
      case 'tbl':
        return `${table(within(element, 'tr').map((row) => this.#row(row)))}\n\n`;
      case 'hyperlink': {
        const url = this.links.get(attribute(element, 'id') ?? '');
        const text = this.content(element);
        return url ? `[${text}](${url})` : text;
      }
      case 'blip':
        return '[image]';
      case 'footnoteReference':
      case 'endnoteReference':
      case 'commentReference':
        return noteMark(name.replace('Reference', ''), element);
      default:
        return UNSEEN.test(name) ? '' : this.content(element);
    }
  }

  #paragraph(paragraph: Element): string {
    const text = this.content(paragraph).trim();
    if (!text) return '';
    const own = child(paragraph, 'pPr');
    const style = this.styles.get(attribute(child(own, 'pStyle')) ?? '');
    // A style's id is in the author's language; its name is not.
    const name = attribute(child(style, 'name')) ?? '';
    const heading = /^(?:heading ([1-6])|title)$/i.exec(name);
    const hashes = heading ? `${'#'.repeat(Number(heading[1] ?? 1))} ` : '';
    const item = child(own, 'numPr') ?? child(style, 'pPr', 'numPr');
    return `${hashes}${this.numbering.next(item)}${text}\n\n`;
  }

  /** Merged cells are padded, so that what follows stays in its column. */
  #row(row: Element): string[] {
    const skipped = columns(child(row, 'trPr', 'gridBefore'));
    const cells = within(row, 'tc').flatMap((cell) => [
      this.content(cell).trim(),
      ...columns(child(cell, 'tcPr', 'gridSpan')).slice(1),
    ]);
    return [...skipped, ...cells];
  }
}

function columns(count?: Element): string[] {
  const length = Math.min(Number(attribute(count) ?? 0), MAX_COLUMNS);
  return Array.from({ length }, () => '');
}

/** Rows and cells may be wrapped in content controls. */
function within(parent: Element, name: string): Element[] {
  return children(parent).flatMap((element) =>
    nameOf(element) === name ? [element] : within(element, name),
  );
}
