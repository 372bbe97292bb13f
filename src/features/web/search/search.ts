import { head } from '../../../platform/clip.ts';
import type { HttpClient } from '../../../platform/http.ts';
import { readBody } from '../body.ts';
import { Deadline } from '../deadline.ts';
import type { SearchInput } from '../inputs.ts';
import type { BackEnd } from './choice.ts';
import { MAX_EXCERPT, PROVIDERS, type WebResult } from './providers.ts';

const TIMEOUT_SECONDS = 30;

export async function search(
  input: SearchInput,
  backEnd: BackEnd,
  http: HttpClient,
  interrupt: AbortSignal,
): Promise<string> {
  using deadline = new Deadline(TIMEOUT_SECONDS, interrupt);
  const provider = PROVIDERS[backEnd.provider];
  const { query = {}, ...request } = provider.request(input, backEnd);
  const url = backEnd.openUrl();
  for (const [name, value] of Object.entries(query))
    url.searchParams.set(name, value);
  // The user consented to this address, and to no other.
  const response = await http.fetch(url, {
    ...request,
    redirect: 'error',
    signal: deadline.signal,
  });
  const body = (await readBody(response)).toString();
  if (!response.ok) throw new Error(explain(backEnd, response.status, body));
  const hits = provider.read(body).slice(0, input.num_results);
  return hits.map(describe).join('\n\n') || 'No results.';
}

function explain({ provider }: BackEnd, status: number, body: string): string {
  const cause =
    provider === 'searxng' && status === 403
      ? 'Its settings.yml must list json under search.formats.'
      : head(body, 300);
  return `${provider} answered with HTTP ${status}. ${cause}`;
}

function describe({ title, url, content }: WebResult, index: number): string {
  const excerpt = head(content?.replace(/\s+/g, ' ') ?? '', MAX_EXCERPT);
  return `${index + 1}. ${title || url}\n${url}\n${excerpt}`.trim();
}
