import { posix } from 'node:path';
import { type Entry, Uint8ArrayReader, ZipReader } from '@zip.js/zip.js';
import { decodeText } from '../../platform/text.ts';
import { MIB, UnsupportedDocument } from './formats.ts';

export type Element = Bun.XML.Node;

const MAX_UNPACKED_MIB = 64;
const BATCH_CHARACTERS = 65_536;
/** Starts both a file with a password and one in the formats before 2007. */
const COMPOUND_FILE = 'd0cf11e0';

interface Link {
  id: string;
  /** The last word of the relationship's type, such as `styles`. */
  kind: string;
  /** A part's path, or an address outside the file. */
  target: string;
}

/** The zip of XML parts that a docx or xlsx file is. */
export class OfficeFile {
  #unpacked = 0;

  private constructor(private readonly entries: Map<string, Entry>) {}

  static async open(bytes: Uint8Array): Promise<OfficeFile> {
    if (Buffer.from(bytes.subarray(0, 4)).toString('hex') === COMPOUND_FILE) {
      throw new UnsupportedDocument(
        'is encrypted, or in a format from before 2007. It takes a copy in the current format, without a password.',
      );
    }
    const zip = new ZipReader(new Uint8ArrayReader(bytes), {
      useWebWorkers: false,
      checkSignature: true,
    });
    const entries = await zip.getEntries();
    return new OfficeFile(
      new Map(entries.map((entry) => [entry.filename.toLowerCase(), entry])),
    );
  }

  /** The document or workbook, and what it links to. */
  async main(name: string): Promise<{ root: Element; links: Link[] }> {
    const path = linked(await this.links(''), 'officeDocument') ?? '';
    const root = await this.part(path);
    if (!root || nameOf(root) !== name) throw new Error(`it has no ${name}.`);
    return { root, links: await this.links(path) };
  }

  async part(path?: string): Promise<Element | undefined> {
    const xml = await this.xml(path);
    return xml === undefined ? undefined : parse(xml);
  }

  async xml(path = ''): Promise<string | undefined> {
    const entry = this.entries.get(path.toLowerCase());
    if (!entry || entry.directory) return undefined;
    // zip.js stops at an entry that outgrows the size which it declares.
    this.#unpacked += entry.uncompressedSize;
    if (this.#unpacked > MAX_UNPACKED_MIB * MIB) {
      throw new UnsupportedDocument(
        `unpacks to over ${MAX_UNPACKED_MIB} MiB of XML, which is the limit.`,
      );
    }
    return (await decodeText(new Uint8Array(await entry.arrayBuffer()))).text;
  }

  private async links(from: string): Promise<Link[]> {
    const { dir, base } = posix.parse(from);
    const list = await this.part(posix.join(dir, '_rels', `${base}.rels`));
    return children(list).map(({ attributes }) => {
      const { Id = '', Type = '', Target = '', TargetMode } = attributes;
      const target =
        TargetMode === 'External'
          ? Target
          : posix.resolve('/', dir, Target).slice(1);
      return { id: Id, kind: posix.basename(Type), target };
    });
  }
}

function parse(xml: string): Element {
  return Bun.XML.parse(xml, { compact: false });
}

/** The items of a long list, parsed in batches: a tree takes 30 times its XML. */
export function* itemsOf(
  xml: string,
  list: string,
  item: string,
): Generator<Element> {
  const opening = new RegExp(`<(\\w+:|)${list}\\b[^<>]*>`).exec(xml);
  if (!opening || opening[0].endsWith('/>')) return;
  const end = xml.lastIndexOf(`</${opening[1]}${list}`);
  if (end < 0) throw new Error(`${list} is cut short.`);
  const closing = `</${opening[1]}${item}>`;
  for (let start = opening.index + opening[0].length; start < end; ) {
    const found = xml.indexOf(closing, start + BATCH_CHARACTERS);
    const stop = found < 0 ? end : Math.min(found + closing.length, end);
    yield* children(parse(`<batch>${xml.slice(start, stop)}</batch>`), item);
    start = stop;
  }
}

export function linked(links: Link[], kind: string): string | undefined {
  return links.find((link) => link.kind === kind)?.target;
}

/** Without the namespace prefix, which each writer is free to choose. */
export function nameOf({ name }: Element): string {
  return name.slice(name.indexOf(':') + 1);
}

export function children(parent?: Element, name?: string): Element[] {
  return (parent?.children ?? []).filter(
    (node): node is Element =>
      typeof node === 'object' &&
      'name' in node &&
      (!name || nameOf(node) === name),
  );
}

export function child(
  parent: Element | undefined,
  ...path: string[]
): Element | undefined {
  return path.reduce((at, name) => children(at, name)[0], parent);
}

/** An attribute that has a namespace prefix. */
export function attribute(element?: Element, name = 'val'): string | undefined {
  return Object.entries(element?.attributes ?? {}).find(([key]) =>
    key.endsWith(`:${name}`),
  )?.[1];
}

export function ownText(element?: Element): string {
  return (element?.children ?? [])
    .filter((node) => typeof node === 'string')
    .join('');
}
