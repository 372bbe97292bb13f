/**
 * The tools that fetch a page, search the web and drive a browser.
 *
 * fetch.ts gets a page within the time of deadline.ts and the size of body.ts,
 * render.ts makes Markdown of it, and cache.ts keeps it. rules.ts applies the
 * user's rules to a host. search/ and browser/ hold the other two tools.
 */
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool, type Tool } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { isLoopback, portOf } from '../../platform/http/address.ts';
import { createHttpClient, type HttpClient } from '../../platform/http.ts';
import type { Access } from '../../protocol/access.ts';
import type { Config } from '../../services/config/index.ts';
import type { Tab } from './browser/tab.ts';
import { PageCache } from './cache.ts';
import { browserInput, fetchInput, searchInput } from './inputs.ts';
import { ruleAgainst } from './rules.ts';
import { chooseBackEnd } from './search/choice.ts';

/** What one session has of the web. */
export interface Web {
  http: HttpClient;
  cache: PageCache;
  tab?: Tab;
}

export function createWebExtension(host: Host, config: Config): Extension {
  // The client certificate says who the user is, and is for the model server.
  const http = createHttpClient({
    ...config.httpOptions(),
    certFile: undefined,
    // Permissions judge loopback, where a command's own server is exempt.
    checkUrl: (url) => void (isLoopback(url) || config.policy.checkHost(url)),
  });
  const webOf = perSession((): Web => ({ http, cache: new PageCache() }));

  async function reach(
    url: string,
    { permissions }: Session,
  ): Promise<Access[]> {
    const address = URL.parse(url);
    const isOwnServer =
      address && /^(localhost|127\.0\.0\.1)$/.test(address.hostname)
        ? await host.sandbox
            .of(permissions.sandboxScope)
            ?.serves(portOf(address))
        : false;
    return [{ kind: 'reach', url, ...(isOwnServer && { isOwnServer }) }];
  }

  const webFetch = defineTool({
    name: 'WebFetch',
    description: 'Fetch a web page or text file, up to 5 MB. Runs no scripts.',
    deferred: 'read a web page {url}',
    input: fetchInput,
    title: ({ url }) => url,
    accesses: ({ url }, { session }) => reach(url, session),
    run: async (input, context) =>
      (await import('./fetch.ts')).fetchPage(
        input,
        context,
        webOf(context.session),
      ),
  });

  const webBrowser = defineTool({
    name: 'WebBrowser',
    description:
      'Open a page in a real browser, do the actions in order, and get the rendered page and its console errors. The page stays open for later calls.',
    deferred: 'open, click, type, screenshot',
    input: browserInput,
    title: ({ url, actions }) =>
      [url ?? [], actions.map(({ action }) => action)].flat().join(' '),
    accesses(input, { session }) {
      const url = input.url ?? webOf(session).tab?.address();
      if (!url) throw new Error('No page is open. Give a url.');
      // A page can send data anywhere, so even a command's own server is asked about.
      return [{ kind: 'reach', url }];
    },
    run: async (input, context) =>
      (await import('./browser/browse.ts')).browse(
        input,
        context,
        webOf(context.session),
        {
          host,
          browser: config.get((all) => all.browser),
        },
      ),
  });

  return {
    name: 'web',
    tools: [webFetch, webBrowser, ...searchTools(config, http)],
    // An edit or a command may change what the project's own server sends.
    beforeChange: (_, session) => webOf(session).cache.clear(),
    onSessionEnd: (session) => webOf(session).tab?.close(),
  };
}

function searchTools(config: Config, http: HttpClient): Tool[] {
  const backEnd = chooseBackEnd(config);
  if (!backEnd) return [];
  const { url } = backEnd;
  return [
    defineTool({
      name: 'WebSearch',
      description: 'Search the web. Gives titles, addresses and excerpts.',
      deferred: 'search the web {query}',
      input: searchInput,
      title: ({ query }) => query,
      // Choosing a back end is consent to reach it, short of a rule.
      accesses: (_, { session }) =>
        ruleAgainst(session, url) || !config.policy.allowsHost(url)
          ? [{ kind: 'reach', url }]
          : [],
      run: async (input, { signal }) =>
        (await import('./search/search.ts')).search(
          input,
          backEnd,
          http,
          signal,
        ),
    }),
  ];
}
