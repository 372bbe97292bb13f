/**
 * Finds the pages of a table in a SQLite file, whose format is fixed and
 * described at https://www.sqlite.org/fileformat2.html#b_tree_pages.
 *
 * A table is a tree of pages, each with a sorted list of cells. A cell of an
 * interior page points to a child, and a cell of a leaf holds a row. The end of
 * a long row lies in a chain of overflow pages.
 */

/** What it returns may be used only until its next call. */
export type ReadPage = (number: number) => Buffer;

/** Both ends are included. */
export type RowRange = readonly [first: number, last: number];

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
  /** The first of those pages, or 0. */
  next: number;
}

/** Reads numbers of seven bits a byte, with the top bit set on all but the last. */
export class Varints {
  constructor(
    private readonly bytes: Uint8Array,
    public at = 0,
  ) {}

  next(): number {
    for (let value = 0; ; ) {
      const byte = this.bytes[this.at++] ?? 0;
      value = value * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  }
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
  private readonly numbers: Varints;

  constructor(
    readonly bytes: Buffer,
    private readonly number: number,
  ) {
    this.numbers = new Varints(bytes);
    this.header = number === 1 ? FILE_HEADER_BYTES : 0;
    this.type = bytes.readUInt8(this.header);
    this.isLeaf = this.type !== INDEX_INTERIOR && this.type !== TABLE_INTERIOR;
    this.cells = bytes.readUInt16BE(this.header + 3);
    this.list = this.header + (this.isLeaf ? 8 : 12);
    this.mostLocal =
      this.type === TABLE_LEAF ? bytes.length - 35 : this.share(64);
  }

  /** One that outlasts the next read. */
  copy(): BtreePage {
    return new BtreePage(Buffer.from(this.bytes), this.number);
  }

  /** There is one child more than there are cells. */
  child(cell: number): number {
    return this.bytes.readUInt32BE(
      cell < this.cells ? this.offsetOf(cell) : this.header + 8,
    );
  }

  /** In an interior page, no row of the cell's child has a higher id. */
  rowid(cell: number): number {
    this.numbers.at = this.offsetOf(cell);
    if (this.isLeaf) this.numbers.next();
    else this.numbers.at += POINTER_BYTES;
    return this.numbers.next();
  }

  payload(cell: number): Payload {
    this.numbers.at = this.offsetOf(cell) + (this.isLeaf ? 0 : POINTER_BYTES);
    const size = this.numbers.next();
    if (this.type === TABLE_LEAF) this.numbers.next();
    const local = size <= this.mostLocal ? size : this.localBytes(size);
    const end = this.numbers.at + local;
    const next = local < size ? this.bytes.readUInt32BE(end) : 0;
    return { start: this.numbers.at, end, spilled: size - local, next };
  }

  /** Its rows that go on in overflow pages. */
  longRows(): Payload[] {
    if (this.type === TABLE_INTERIOR) return [];
    const { bytes, list, cells } = this;
    const skipped = this.isLeaf ? 0 : POINTER_BYTES;
    const rows: Payload[] = [];
    for (let cell = 0, at = list; cell < cells; cell++, at += 2) {
      const offset = ((bytes[at] as number) << 8) | (bytes[at + 1] as number);
      // A size of one byte is too small to overflow, and most rows have one.
      if ((bytes[offset + skipped] as number) < 128) continue;
      const row = this.payload(cell);
      if (row.spilled > 0) rows.push(row);
    }
    return rows;
  }

  /** The first cell whose child may hold `rowid` or a higher one. */
  cellFor(rowid: number): number {
    let low = 0;
    for (let high = this.cells; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.rowid(middle) < rowid) low = middle + 1;
      else high = middle;
    }
    return low;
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
}

/** The end of a long row, from its overflow pages. */
export function readOverflow(
  { spilled, next }: Payload,
  read: ReadPage,
): Buffer {
  const rest = Buffer.allocUnsafe(spilled);
  for (let at = 0; at < spilled; ) {
    const page = read(next);
    at += page.copy(rest, at, POINTER_BYTES);
    next = page.readUInt32BE(0);
  }
  return rest;
}

/** The leaves below page `number`, in order. Each may be used only until the next `read`. */
export function* leavesOf(
  read: ReadPage,
  number: number,
): Generator<BtreePage> {
  const page = new BtreePage(read(number), number);
  if (page.isLeaf) return yield page;
  const kept = page.copy();
  for (let cell = 0; cell <= kept.cells; cell++)
    yield* leavesOf(read, kept.child(cell));
}
