import * as z from 'zod';
import type { Extension } from '../../agent/extension.ts';
import { defineTool } from '../../agent/tool.ts';
import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../../services/config/index.ts';
import { hasIndex } from '../../services/knowledge/places.ts';

export function createKnowledgeExtension(
  config: Config,
  http: HttpClient,
): Extension {
  const name = 'knowledge';
  const remote = config.get((all) => all.qdrant);
  if (!remote && !(config.readsFiles && hasIndex(config.folders)))
    return { name };
  const search = defineTool({
    name: 'KnowledgeSearch',
    description:
      "Search the user's indexed manuals and documents. Cite each hit that you use by its file and its page or line.",
    deferred: 'search indexed manuals {query}',
    input: z.lazy(() =>
      z.object({
        query: z.string().trim().min(1),
        limit: z.number().int().min(1).max(20).default(5),
      }),
    ),
    title: ({ query }) => query,
    // Indexing a file is consent to search it, short of a rule.
    accesses: () => [],
    run: async (input, context) =>
      (await import('./search.ts')).search(input, context, config, http),
  });
  return { name, tools: [search] };
}
