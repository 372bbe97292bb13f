import { UsageError } from '../../../platform/errors.ts';

/** A model's shape comes first; the megabytes after it are its vocabulary. */
const HEAD_BYTES = 1 << 20;
const FIRST_ENTRY = 24;
/** The bytes of each type of value, by its number in the format. */
const WIDTHS = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8];
const INTEGERS = [4, 5, 10, 11];
/** The chat template follows the vocabulary. */
const METADATA_BYTES = 32 << 20;
const TEMPLATE_KEY = 'tokenizer.chat_template\x08\0\0\0';
const TODAY = /strftime_now\(\s*(["'])[^"']*\1\s*\)/g;
const STRING = 8;
const ARRAY = 9;

/** The whole numbers in a GGUF header, by key less the architecture's name. */
export async function readShape(path: string): Promise<Map<string, number>> {
  const head = Buffer.from(await Bun.file(path).slice(0, HEAD_BYTES).bytes());
  if (head.length < FIRST_ENTRY || head.toString('latin1', 0, 4) !== 'GGUF')
    throw new UsageError(`${path} is not a GGUF model. Copy it again.`);
  const shape = new Map<string, number>();
  const reader = new Reader(head);
  try {
    for (let left = head.readUInt32LE(16); left > 0; left--) {
      const key = reader.text().replace(/^[^.]*\./, '');
      const value = reader.value(reader.integer(4));
      if (value) shape.set(key, value);
    }
  } catch (error) {
    // The head ends somewhere in the vocabulary.
    if (!(error instanceof RangeError)) throw error;
  }
  return shape;
}

/**
 * The model's chat template, if it begins each prompt with the date, as those
 * of SmolLM3 and Llama 3 do. That would void every stored state overnight, so
 * the date is taken out; minicode tells it in the conversation.
 */
export async function templateWithoutDate(
  path: string,
): Promise<string | undefined> {
  const head = Buffer.from(
    await Bun.file(path).slice(0, METADATA_BYTES).arrayBuffer(),
  );
  const key = head.indexOf(TEMPLATE_KEY);
  const start = key + TEMPLATE_KEY.length + 8;
  if (key < 0 || start > head.length) return undefined;
  const end = start + head.readUInt32LE(start - 8);
  const template = head.toString('utf8', start, end);
  // A template that asks for the date more than once calculates with it.
  if (end > head.length || template.match(TODAY)?.length !== 1)
    return undefined;
  return template.replace(TODAY, '"see the conversation"');
}

/** Roughly, from the layers alone. Undefined if the header does not give their sizes. */
export function estimateParameters(
  shape: Map<string, number>,
): number | undefined {
  const [layers = 0, width = 0, inner = 0, experts = 1] = [
    'block_count',
    'embedding_length',
    'feed_forward_length',
    'expert_count',
  ].map((key) => shape.get(key));
  return inner
    ? layers * width * (4 * width + 3 * inner * experts) || undefined
    : undefined;
}

class Reader {
  private at = FIRST_ENTRY;

  constructor(private readonly bytes: Buffer) {}

  /** Only the low 32 bits matter here. */
  integer(width: number): number {
    return this.take(width).readUInt32LE();
  }

  text(): string {
    return this.take(this.integer(8)).toString();
  }

  /** Passes over anything but an integer. */
  value(type: number): number | undefined {
    const width = WIDTHS[type];
    if (width === undefined) throw new RangeError('Unknown type.');
    if (INTEGERS.includes(type)) return this.integer(width);
    if (type === ARRAY) {
      const inner = this.integer(4);
      for (let left = this.integer(8); left > 0; left--) this.value(inner);
    } else this.take(type === STRING ? this.integer(8) : width);
    return undefined;
  }

  private take(length: number): Buffer {
    this.at += length;
    if (this.at > this.bytes.length) throw new RangeError('Past the end.');
    return this.bytes.subarray(this.at - length, this.at);
  }
}
