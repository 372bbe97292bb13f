import type { Chunk } from '../search/types.ts';

/** Puts one prompt to a model, and resolves to its answer. */
export type Ask = (prompt: string) => Promise<string>;

const REPHRASINGS = 3;
const PLAINLY = 'Use the same language, and write nothing else.';

/** Adds a summary, keywords and questions to what a chunk is found by. */
export async function enrichChunk<T extends Pick<Chunk, 'text' | 'context'>>(
  chunk: T,
  ask: Ask,
): Promise<T & { context: string }> {
  const above = chunk.context ? `${chunk.context}\n` : '';
  const notes = await answer(
    ask,
    `For the passage below, write a one-sentence summary, then a line of up to eight keywords, then three questions that it answers, one a line, with no labels. ${PLAINLY}\n\n<passage>\n${above}${chunk.text}\n</passage>`,
  );
  return { ...chunk, context: above + notes };
}

/** Other ways to put a query. The query itself is not among them. */
export async function expandQuery(query: string, ask: Ask): Promise<string[]> {
  const reply = await answer(
    ask,
    `Write ${REPHRASINGS} differently worded search queries for the same need as this one, one a line. ${PLAINLY}\n\n${query}`,
  );
  const lines = reply
    .split('\n')
    .map((line) => line.replace(/^\s*([-*•]\s|\d+[.)]\s|\d+、)/, '').trim())
    .filter((line) => line && line !== query && !/[:：]$|^```/.test(line));
  return [...new Set(lines)].slice(0, REPHRASINGS);
}

/** HyDE: an imagined answer, which is more like the real one than a query is. */
export function imaginePassage(query: string, ask: Ask): Promise<string> {
  return answer(
    ask,
    `Write one short paragraph, as a manual or paper would have it, that answers this. ${PLAINLY}\n\n${query}`,
  );
}

async function answer(ask: Ask, prompt: string): Promise<string> {
  const text = (await ask(prompt)).trim();
  if (!text) throw new Error('The model gave an empty answer.');
  return text;
}
