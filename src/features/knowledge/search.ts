import type { ToolContext } from '../../agent/tool.ts';
import type { HttpClient } from '../../platform/http.ts';
import { shortPath } from '../../platform/paths.ts';
import type { Config } from '../../services/config/index.ts';
import { askerOf } from '../../services/knowledge/ask.ts';
import { KnowledgeBase } from '../../services/knowledge/base.ts';
import {
  formatCitation,
  searchKnowledge,
} from '../../services/knowledge/search.ts';

export async function search(
  { query, limit }: { query: string; limit: number },
  { session, cwd, signal, mayRead }: ToolContext,
  config: Config,
  http: HttpClient,
): Promise<string> {
  using base = new KnowledgeBase(config, http, (text) =>
    session.notify('warning', text),
  );
  const ask = askerOf(session.model, signal);
  const hits = await searchKnowledge(base, query, {
    limit,
    ask,
    mayRead,
    signal,
  });
  if (hits.length === 0) return 'Nothing found. Try other words.';
  return hits
    .map((hit) => formatCitation(hit, shortPath(hit.file, cwd)))
    .join('\n\n');
}
