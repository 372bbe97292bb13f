import type { Embedder, Hit } from '../../services/search/types.ts';

const STOP_WORDS: ReadonlySet<string> = new Set(
  `about after again all also always am an and any are as at be because been before being both but by
  can could did do does doing don done each for from get give go had has have he hello help her here hi him his how
  if in into is it its just know let like ll make may me more most much must my need never new no not now
  of off ok on once one only or other our out over please re same say she should show so some such
  tell than thanks that the their them then there these they this those to too under up us use used uses using
  ve very want was we were what when where which while who why will with would yes you your
  我们 你们 他们 我的 你的 他的 这个 那个 这些 那些 这里 那里 这样 这是 什么 怎么 怎样 怎么样 如何 为什么 哪里 哪个 哪些
  可以 可能 应该 需要 必须 使用 一个 一下 一些 没有 不是 不要 是否 就是 还是 但是 因为 所以 如果 或者 以及 然后
  已经 现在 今天 时候 进行 关于 所有 帮我 请问 谢谢 你好 知道 告诉 都是 是在 多少`.split(
    /\s+/,
  ),
);
/** Unrelated to any memory: they show how alike a model finds any two texts. */
const CONTROLS = [
  'The old ferry leaves the harbour at dawn.',
  'Rename the variable and fix the typo in the comment.',
  '院子里的桂花开了。',
];
/** How far from the controls' similarity towards 1 a related text must be. */
const MIN_CLOSENESS = 0.3;

/** `text` without the words that any two texts share. */
export function keywordsOf(text: string): string {
  const segments = new Intl.Segmenter('zh', { granularity: 'word' }).segment(
    text.toLowerCase().replace(/(n['’]t|['’]\w{1,2})\b/g, ''),
  );
  return [...segments]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment)
    .filter((word) => word.length > 1 && !STOP_WORDS.has(word))
    .join(' ');
}

/** Vectors always yield a nearest text. This keeps those that are near indeed. */
export async function closeTo(
  query: string,
  hits: readonly Hit[],
  embedder: Embedder,
  signal: AbortSignal,
): Promise<Hit[]> {
  if (hits.length === 0) return [];
  const texts = [query, ...hits.map(({ text }) => text), ...CONTROLS];
  const [asked, ...others] = await embedder.embed(texts, signal);
  if (!asked) return [];
  const similarities = others.map((vector) => cosine(asked, vector));
  const base = Math.max(
    0,
    similarities.slice(hits.length).sort((a, b) => a - b)[1] ?? 0,
  );
  const least = base + (1 - base) * MIN_CLOSENESS;
  return hits.filter((_, at) => (similarities[at] ?? 0) > least);
}

function cosine(a: Float32Array, b: Float32Array): number {
  const dot = a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);
  return dot / (Math.hypot(...a) * Math.hypot(...b));
}
