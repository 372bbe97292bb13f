/**
 * Finds the pages of a table in a SQLite file, whose format is fixed and
 * described at https://www.sqlite.org/fileformat2.html#b_tree_pages.
 *
 * A table is a tree of pages, each with a sorted list of cells. A cell of an
 * interior page points to a child, and a cell of a leaf holds a row. The end of
 * a long row lies in a chain of overflow pages.
 */

export type ReadPage = (number: number) => Buffer;

const FILE_HEADER_BYTES = 100;
const INDEX_INTERIOR = 2;
const TABLE_INTERIOR = 5;
const TABLE_LEAF = 13;
const POINTER_BYTES = 4;

/** Where a row's bytes lie in its page. */
interface Payload {
  start: number;
  end: number;
  /** How many more lie in overflow pages. */
  spilled: number;
}

export class BtreePage {
  readonly cells: number;
  readonly isLeaf: boolean;
  private readonly type: number;
  private readonly header: number;
  /** Where the list of the cells' offsets starts. */
  private readonly list: number;
  /** The longest row that needs no overflow page. */
  private readonly mostLocal: number;
  /** Where `varint` reads next. */
  private at = 0;

  constructor(
    readonly bytes: Buffer,
    number: number,
  ) {
    this.header = number === 1 ? FILE_HEADER_BYTES : 0;
    this.type = bytes.readUInt8(this.header);
    this.isLeaf = this.type !== INDEX_INTERIOR && this.type !== TABLE_INTERIOR;
    this.cells = bytes.readUInt16BE(this.header + 3);
    this.list = this.header + (this.isLeaf ? 8 : 12);
    this.mostLocal =
      this.type === TABLE_LEAF ? bytes.length - 35 : this.share(64);
  }

  /** There is one child more than there are cells. */
  child(cell: number): number {
    return this.bytes.readUInt32BE(
      cell < this.cells ? this.offsetOf(cell) : this.header + 8,
    );
  }

  /** In an interior page, no row of the cell's child has a higher id. */
  rowid(cell: number): number {
    this.at = this.offsetOf(cell);
    if (this.isLeaf) this.varint();
    else this.at += POINTER_BYTES;
    return this.varint();
  }

  /** The first child that may hold `rowid` or a higher one. */
  childFor(rowid: number): number {
    let [low, high] = [0, this.cells];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.rowid(middle) < rowid) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  payload(cell: number): Payload {
    this.at = this.offsetOf(cell) + (this.isLeaf ? 0 : POINTER_BYTES);
    const size = this.varint();
    if (this.type === TABLE_LEAF) this.varint();
    const local = size <= this.mostLocal ? size : this.localBytes(size);
    return { start: this.at, end: this.at + local, spilled: size - local };
  }

  /** The content of a row's overflow pages, which are read one by one. */
  overflow({ end, spilled }: Payload, read: ReadPage): Buffer[] {
    const parts: Buffer[] = [];
    let next = spilled && this.bytes.readUInt32BE(end);
    for (let left = spilled; left > 0; ) {
      const page = read(next);
      parts.push(page.subarray(POINTER_BYTES, POINTER_BYTES + left));
      left -= page.length - POINTER_BYTES;
      next = page.readUInt32BE(0);
    }
    return parts;
  }

  /** Reads the overflow pages of all its rows. */
  readOverflow(read: ReadPage): void {
    if (this.type === TABLE_INTERIOR) return;
    const skipped = this.isLeaf ? 0 : POINTER_BYTES;
    for (let cell = 0; cell < this.cells; cell++) {
      // A size of one byte is too small to overflow, and most rows have one.
      if ((this.bytes[this.offsetOf(cell) + skipped] as number) >= 128)
        this.overflow(this.payload(cell), read);
    }
  }

  /** The format's rule for how much of a long row stays in the page. */
  private localBytes(size: number): number {
    const least = this.share(32);
    const fitted =
      least + ((size - least) % (this.bytes.length - POINTER_BYTES));
    return fitted <= this.mostLocal ? fitted : least;
  }

  private share(parts: number): number {
    return Math.floor(((this.bytes.length - 12) * parts) / 255) - 23;
  }

  private offsetOf(cell: number): number {
    const at = this.list + 2 * cell;
    return ((this.bytes[at] as number) << 8) | (this.bytes[at + 1] as number);
  }

  /** Seven bits a byte, with the top bit set on all but the last. */
  private varint(): number {
    for (let value = 0; ; ) {
      const byte = this.bytes[this.at++] ?? 0;
      value = value * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  }
}

/** The leaves below page `number` in order, or those from the row `from` on. */
export function* leavesOf(
  open: (number: number) => BtreePage,
  number: number,
  from?: number,
): Generator<BtreePage> {
  const page = open(number);
  if (page.isLeaf) return yield page;
  const first = from === undefined ? 0 : page.childFor(from);
  for (let cell = first; cell <= page.cells; cell++)
    yield* leavesOf(open, page.child(cell), from);
}
