/** How SQLite stems the tokens made here. */
export const TOKENIZER = `"porter unicode61 remove_diacritics 2 categories 'L* N* M*'"`;

/** Scripts whose words are not set apart by spaces. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー';
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const RUN = new RegExp(
  `[${UNSPACED}]+|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]+`,
  'gv',
);
/** Between the parts of `parseHTTPHeader2`, but not inside `URLs`. */
const SEAM =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s$)\p{Ll})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/u;

/** Words that make a question but say nothing of its subject. */
const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about also am an and any are as at be been being but by can could did do
  does for from had has have how i if in into is it its me my of on or our
  should so some such than that the their them then there these they this those
  to us was we were what when where which who why will with would you your
  的 了 是 在 和 与 或 吗 呢 吧 啊 把 被 我 你 他 她 它 这 那 有 请 我们 你们
  这个 那个 什么 怎么 怎样 如何 为什么 哪 哪个 哪些 哪里 是否 请问 多少`.split(
    /\s+/,
  ),
);

/**
 * What a text is found by. Chinese is stored as characters and their pairs,
 * since a segmenter splits the same word differently in other company, and on
 * another system. A change here needs a new `FORMAT`: a chunk is removed by
 * naming these tokens again.
 */
export function indexTokens(text: string): string[] {
  return runs(text).flatMap((run) =>
    IS_UNSPACED.test(run) ? [...run, ...pairs(run)] : withParts(run),
  );
}

/** What a query looks for: no stop words, unless it has nothing else. */
export function queryTokens(text: string): string[] {
  const all = runs(text);
  const telling = all.flatMap((run) =>
    IS_UNSPACED.test(run)
      ? unspacedTokens(run)
      : withParts(run).filter(
          (word) => isAcronym(run) || !STOP_WORDS.has(word),
        ),
  );
  return [...new Set(telling.length > 0 ? telling : indexTokens(text))];
}

function runs(text: string): string[] {
  return text.normalize('NFKC').match(RUN) ?? [];
}

function withParts(run: string): string[] {
  const lower = run.toLowerCase();
  if (run === lower && !/\d/.test(run)) return [lower];
  const parts = run.split(SEAM).map((part) => part.toLowerCase());
  return parts.length > 1 ? [lower, ...parts] : parts;
}

function isAcronym(run: string): boolean {
  return /^[A-Z]{2,}$/.test(run);
}

/**
 * Words of one character, and every pair: one that spans two words may be the
 * word that was meant, or else rewards a text that has the same phrase.
 */
function unspacedTokens(run: string): string[] {
  const words = segments(run);
  return words.flatMap((word, at) => {
    const next = words[at + 1] ?? '';
    const seam = pairs(`${[...word].at(-1)}${[...next][0] ?? ''}`);
    const own = [...word].length === 1 ? [word] : pairs(word);
    return [
      ...(STOP_WORDS.has(word) ? [] : own),
      ...(STOP_WORDS.has(word) && STOP_WORDS.has(next) ? [] : seam),
    ];
  });
}

function segments(run: string): string[] {
  const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

function pairs(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((second, at) => characters[at] + second);
}
