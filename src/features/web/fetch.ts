import { version } from '../../../package.json';
import type { ToolContext } from '../../agent/tool.ts';
import { head } from '../../platform/clip.ts';
import {
  MAX_REDIRECTS,
  REDIRECT_STATUSES,
} from '../../platform/http/redirects.ts';
import { readBody } from './body.ts';
import type { FetchedResponse } from './cache.ts';
import { Deadline } from './deadline.ts';
import type { Web } from './index.ts';
import type { FetchInput } from './inputs.ts';
import { renderAnswer } from './render.ts';

export async function fetchPage(
  input: FetchInput,
  context: ToolContext,
  web: Web,
): Promise<string> {
  using deadline = new Deadline(input.timeout, context.signal);
  let url = new URL(input.url);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    // Cached hop by hop, so that a stored redirect is judged like a new one.
    const answer =
      web.cache.get(url.href) ?? (await download(url, web, deadline.signal));
    const location = answer.headers.get('location');
    if (!location || !REDIRECT_STATUSES.includes(answer.status)) {
      const text = renderAnswer(answer, input.format, url.href);
      if (answer.status >= 400) {
        throw new Error(
          `${url} answered with HTTP ${answer.status}.\n${head(text, 1000)}`.trim(),
        );
      }
      return hops > 0 ? `Redirected to ${url}\n\n${text}` : text;
    }
    url = redirectTarget(location, url);
    await deadline.pausedFor(context.permit({ kind: 'reach', url: url.href }));
  }
  throw new Error(`${input.url} redirects more than ${MAX_REDIRECTS} times.`);
}

function redirectTarget(location: string, from: URL): URL {
  const target = URL.parse(location, from.href);
  if (target && /^https?:$/.test(target.protocol)) return target;
  throw new Error(
    `${from} redirects to ${head(location, 200)}, which is not an http(s) address.`,
  );
}

async function download(
  url: URL,
  { http, cache }: Web,
  signal: AbortSignal,
): Promise<FetchedResponse> {
  const response = await http.fetch(url, {
    signal,
    redirect: 'manual',
    headers: {
      'user-agent': `Mozilla/5.0 (compatible; minicode/${version})`,
      accept: 'text/html, text/*;q=0.9, */*;q=0.8',
    },
  });
  const { status, headers } = response;
  const answer = { status, headers, body: await readBody(response) };
  cache.set(url.href, answer);
  return answer;
}
