/**
 * A quick look at a file, some thirty times as fast as parsing it: the words
 * that it uses, and a guess at the names that it declares. That is enough to
 * rank a project's files, so that only those that will be shown are parsed.
 */
import type { Grammar } from './languages.ts';

const NAME = String.raw`([A-Za-z_$\x80-\xff][\w$\x80-\xff]*)`;
const KEYWORD = String.raw`(?:function\*?|class|interface|enum|struct|union|trait|record|namespace|type|def|fn|func(?: \([^)\n]*\))?|macro_rules!|#define)`;
const MODIFIERS = String.raw`(?:[a-z]+(?:\([a-z]+\))? ){0,4}?`;
const BY_KEYWORD = String.raw`[ \t]*${MODIFIERS}${KEYWORD} +${NAME}`;
const TOP_VALUE = `(?:export |pub )?(?:const|let|var|static) ${NAME}`;
/** A name and a bracket, on a line that opens a body or a list of parameters. */
const OPENS_BODY = String.raw`${NAME}(?:<[^>\n]*>)?\((?:[^;\n]*\{)?\r?$`;
const JS = [
  BY_KEYWORD,
  TOP_VALUE,
  String.raw`[ \t]{1,4}(?:(?:async|static|get|set|public|private|protected) )*${OPENS_BODY}`,
  String.raw`[\w.]*\.${NAME} = `,
];
const TYPED = [
  BY_KEYWORD,
  String.raw`[ \t]{0,8}(?!return|new|else|throw)(?:[\w<>[\],:]+[ *&]+){1,6}(?:\w+::)?${NAME}\([^;\n]*$`,
];
const PATTERNS: Record<Grammar, string[]> = {
  python: [BY_KEYWORD, String.raw`${NAME}(?::[^=\n]*)? = `],
  javascript: JS,
  typescript: JS,
  tsx: JS,
  go: [BY_KEYWORD, TOP_VALUE],
  rust: [BY_KEYWORD, TOP_VALUE],
  java: TYPED,
  cpp: [...TYPED, String.raw`${NAME}\(`, String.raw`\} ${NAME};`],
  'c-sharp': TYPED,
};
/** The lines that name other modules, in any of these languages. */
const IMPORT =
  /(?:^|\n)(?: *(?:import|from|use|pub use|using|# *include) .*|\t(?:\w+ )?"[\w./-]+"(?=\r?\n)|\} from .*|(?:const|var|let|export) [^\n'"]*(?:require\(|from )['"].*)/g;

const HASH_SEED = 0x811c9dc5 | 0;
const HASH_PRIME = 0x01000193;
const TABLE_SIZE = 1 << 17;
const MAX_WORDS = TABLE_SIZE / 2;
const WORD_BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 127 || /[\w$]/.test(String.fromCharCode(byte))),
);

export interface WordScan {
  /** The hashes of its words, sorted. */
  words: Int32Array;
  /** The same, for the lines that import something. */
  imports: Int32Array;
  /** What it seems to declare, with a space between names. */
  names: string;
  /** For each name, its hash and its `Trait` flags. */
  nameHashes: Int32Array;
  traits: Uint8Array;
}

/** What bears on whether the same word in another file means this name. */
export const Trait = {
  /** No other file can use it. */
  local: 1,
  /** Only files in its folder can. */
  folder: 2,
  member: 4,
  /** Nobody would write it, as they would `parseRule`, by chance. */
  distinct: 8,
} as const;

export class Scanner {
  readonly #patterns = new Map<Grammar, RegExp>();
  /** A hash set that is emptied by counting `#round` up. */
  readonly #hashes = new Int32Array(TABLE_SIZE);
  readonly #rounds = new Int32Array(TABLE_SIZE);
  readonly #found = new Int32Array(MAX_WORDS);
  #round = 0;

  /** `bytes` are UTF-8. */
  scan(grammar: Grammar, bytes: Buffer): WordScan {
    const pattern = this.#patterns.getOrInsertComputed(
      grammar,
      () => new RegExp(`(?:^|\\n)(?:${PATTERNS[grammar].join('|')})`, 'gm'),
    );
    const text = bytes.toString('latin1');
    const exports = PATTERNS[grammar] === JS && /^export (?!\{)/m.test(text);
    const traits = new Map<string, number>();
    for (const match of text.matchAll(pattern)) {
      const name = match.findLast(Boolean) ?? '';
      const line = match[0].replace('\n', '');
      if (!traits.has(name))
        traits.set(name, traitsOf(grammar, name, line, exports));
    }
    const names = [...traits.keys()];
    return {
      words: this.#wordsIn(bytes),
      imports: this.#wordsIn(
        Buffer.from(text.match(IMPORT)?.join() ?? '', 'latin1'),
      ),
      // The copy also lets go of the text, which a substring would keep alive.
      names: Buffer.from(names.join(' '), 'latin1').toString(),
      nameHashes: Int32Array.from(names, hashOfBytes),
      traits: Uint8Array.from(traits.values()),
    };
  }

  #wordsIn(bytes: Uint8Array): Int32Array {
    const round = ++this.#round;
    const hashes = this.#hashes;
    const rounds = this.#rounds;
    let count = 0;
    for (let at = 0; at < bytes.length && count < MAX_WORDS; at++) {
      if (!WORD_BYTES[bytes[at] as number]) continue;
      let hash = HASH_SEED;
      do hash = Math.imul(hash ^ (bytes[at] as number), HASH_PRIME);
      while (++at < bytes.length && WORD_BYTES[bytes[at] as number]);
      let slot = hash & (TABLE_SIZE - 1);
      while (rounds[slot] === round && hashes[slot] !== hash)
        slot = (slot + 1) & (TABLE_SIZE - 1);
      if (rounds[slot] === round) continue;
      rounds[slot] = round;
      hashes[slot] = hash;
      this.#found[count++] = hash;
    }
    return this.#found.slice(0, count).sort();
  }
}

/** `exports`: the file marks what others may use with `export`. */
function traitsOf(
  grammar: Grammar,
  name: string,
  line: string,
  exports: boolean,
): number {
  const isMember = /^([ \t]|func \()/.test(line);
  const isLocal =
    /^\s*private /.test(line) ||
    (!isMember && exports && !line.startsWith('export')) ||
    (!isMember && grammar === 'rust' && !/^(pub|macro)/.test(line));
  return (
    (isLocal ? Trait.local : 0) |
    (grammar === 'go' && /^[a-z_]/.test(name) ? Trait.folder : 0) |
    (isMember ? Trait.member : 0) |
    (/[a-z\d][A-Z]|[^_]_[^_]/.test(name) ? Trait.distinct : 0)
  );
}

/** As in `Scan.words`: FNV-1a of the word's UTF-8. */
export function hashOf(word: string): number {
  return hashOfBytes(Buffer.from(word).toString('latin1'));
}

function hashOfBytes(bytes: string): number {
  let hash = HASH_SEED;
  for (let at = 0; at < bytes.length; at++)
    hash = Math.imul(hash ^ bytes.charCodeAt(at), HASH_PRIME);
  return hash;
}

export function hasWord(words: Int32Array, hash: number): boolean {
  let low = 0;
  let high = words.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((words[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return words[low] === hash;
}
