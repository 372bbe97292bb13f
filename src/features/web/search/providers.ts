import * as z from 'zod';
import { parseJson } from '../../../protocol/json.ts';
import { htmlToText } from '../../../services/documents/html.ts';
import type { SearchInput } from '../inputs.ts';
import type { BackEnd } from './choice.ts';

export const MAX_EXCERPT = 1000;

export interface WebResult {
  url: string;
  title?: string | null;
  content?: string | null;
}

interface Provider {
  request(
    input: SearchInput,
    backEnd: BackEnd,
  ): RequestInit & { query?: Record<string, string> };
  read(body: string): WebResult[];
}

const text = z.string().nullish();
const jsonAnswer = z.object({
  results: z.array(
    z.object({ url: z.string(), title: text, content: text, text }),
  ),
  unresponsive_engines: z.array(z.unknown()).default([]),
});

export const PROVIDERS: Record<BackEnd['provider'], Provider> = {
  tavily: {
    request: ({ query, num_results }, { key }) =>
      post(
        { authorization: `Bearer ${key()}` },
        { query, max_results: num_results },
      ),
    read: readJson,
  },
  exa: {
    request: ({ query, num_results }, { key, type = 'auto', livecrawl }) =>
      post(
        { 'x-api-key': key() },
        {
          query,
          type,
          numResults: num_results,
          contents: { text: { maxCharacters: MAX_EXCERPT }, livecrawl },
        },
      ),
    read: readJson,
  },
  searxng: {
    request: ({ query }) => ({ query: { q: query, format: 'json' } }),
    read: readJson,
  },
  duckduckgo: {
    request: ({ query }) => ({
      method: 'POST',
      body: new URLSearchParams({ q: query, b: '', kl: 'wt-wt' }),
    }),
    read: readDuckDuckGo,
  },
};

function post(headers: Record<string, string>, body: object): RequestInit {
  return {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
}

function readJson(body: string): WebResult[] {
  const { data } = jsonAnswer.safeParse(parseJson(body));
  if (!data)
    throw new Error(
      'The answer is not a list of search results. Check "webSearch.baseUrl".',
    );
  const { results, unresponsive_engines: failed } = data;
  if (results.length === 0 && failed.length > 0) {
    throw new Error(`The search engines failed: ${JSON.stringify(failed)}`);
  }
  return results.map((hit) => ({ ...hit, content: hit.content ?? hit.text }));
}

function readDuckDuckGo(html: string): WebResult[] {
  const hits: Record<keyof WebResult, string>[] = [];
  const result = '.web-result:not(.result--ad)';
  const append = (field: keyof WebResult, more: string): void => {
    const hit = hits.at(-1);
    if (hit) hit[field] += more;
  };
  let challenged = false;
  new HTMLRewriter()
    .on('form#challenge-form', {
      element() {
        challenged = true;
      },
    })
    .on(`${result} a.result__a`, {
      element(link) {
        hits.push({
          url: link.getAttribute('href') ?? '',
          title: '',
          content: '',
        });
      },
      text: (chunk) => append('title', chunk.text),
    })
    .on(`${result} .result__snippet`, {
      text: (chunk) => append('content', chunk.text),
    })
    .transform(html);
  if (challenged) {
    throw new Error(
      'DuckDuckGo answered with a bot check. Try later, or choose another back end.',
    );
  }
  return hits.map(({ url, title, content }) => ({
    url: unwrap(htmlToText(url)),
    title: htmlToText(title),
    content: htmlToText(content),
  }));
}

function unwrap(link: string): string {
  return (
    URL.parse(link, 'https://duckduckgo.com')?.searchParams.get('uddg') ?? link
  );
}
