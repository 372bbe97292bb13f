import { callTool } from '../../agent/pipeline.ts';
import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import { textOf } from '../../protocol/message.ts';
import { stemsOf } from '../../services/search/stems.ts';
import { indexTokens, queryTokens } from '../../services/search/words.ts';

const MAX_PASSAGES = 2;
/** A search always finds something. A passage bears on a question if it has over this share of its words. */
const LEAST_SHARE = 0.5;
const CITATION_START = /\n\n(?=\[.*\]\n)/;

/** What the knowledge base has on a question. */
export async function passagesOn(
  question: string,
  session: Session,
  turn: Turn,
): Promise<string[]> {
  const input = { query: question, limit: MAX_PASSAGES };
  const result = await callTool(session, turn, 'KnowledgeSearch', input, {
    optional: true,
  });
  if (result.isError) return [];
  const passages = textOf(result).split(CITATION_START);
  const stems = Map.groupBy(
    stemsOf([queryTokens(question), ...passages.map(indexTokens)]),
    ({ doc }) => doc,
  );
  const wordsOf = (doc: number): Set<string> =>
    new Set(stems.get(doc)?.map(({ term }) => term));
  const asked = wordsOf(0);
  return passages.filter(
    (passage, at) =>
      passage.startsWith('[') &&
      asked.intersection(wordsOf(at + 1)).size > LEAST_SHARE * asked.size,
  );
}
