import { messageOf } from '../../../platform/errors.ts';
import { isLoopback } from '../../../platform/http/address.ts';
import type { HttpClient } from '../../../platform/http.ts';
import { readBody } from '../body.ts';
import type { Playwright } from './launch.ts';
import type { RequestFilter } from './request-filter.ts';

const MAX_PART_MB = 25;
/** They describe the bytes on the wire, which the browser does not get. */
const WIRE_HEADERS = /^(content-(encoding|length)|transfer-encoding)$/;

interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: {
    url: string;
    method: string;
    headers: Record<string, string>;
    postDataEntries?: { bytes?: string }[];
  };
}

/**
 * Makes the pages' requests, so that each passes the gate and uses minicode's
 * proxy and authorities. Playwright's own routing does not see redirects.
 */
export class Relay {
  /** Why the latest navigation failed. */
  failure?: unknown;
  private readonly pending = new Set<Promise<void>>();

  constructor(
    private readonly http: HttpClient,
    private readonly gate: RequestFilter,
    private readonly closed: AbortSignal,
    private readonly report: (problem: string) => void,
  ) {}

  get busy(): boolean {
    return this.pending.size > 0;
  }

  async attach(
    browser: Playwright.Browser,
    context: Playwright.BrowserContext,
  ): Promise<void> {
    const devTools = await browser.newBrowserCDPSession();
    devTools.on('Fetch.requestPaused', (paused) => {
      const work: Promise<void> = this.answer(devTools, paused)
        // The page may have gone meanwhile.
        .catch(() => {})
        .finally(() => this.pending.delete(work));
      this.pending.add(work);
    });
    await devTools.send('Fetch.enable');
    await context.routeWebSocket(/./, (socket) =>
      this.connect(socket).catch((error) => {
        this.report(`Not connected: ${socket.url()}: ${messageOf(error)}`);
        return socket.close();
      }),
    );
  }

  private async answer(
    devTools: Playwright.CDPSession,
    paused: Paused,
  ): Promise<void> {
    const { requestId, frameId, resourceType, request } = paused;
    const { targetInfos } = await devTools.send('Target.getTargets');
    const tab = targetInfos.find(
      ({ type, targetId }) => type === 'page' && targetId === frameId,
    );
    const isNavigation = resourceType === 'Document' && tab !== undefined;
    try {
      // The browser's own services belong to no frame.
      if (!frameId)
        return void (await devTools.send('Fetch.failRequest', {
          requestId,
          errorReason: 'Aborted',
        }));
      const url = new URL(request.url);
      const address = await this.gate.check(url, { isNavigation });
      const response = await this.send(request, address);
      await devTools.send('Fetch.fulfillRequest', {
        requestId,
        responseCode: response.status,
        responsePhrase: response.statusText || 'Unknown',
        responseHeaders: [...response.headers]
          .filter(([name]) => !WIRE_HEADERS.test(name))
          .map(([name, value]) => ({ name, value })),
        body: (await readBody(response, MAX_PART_MB)).toString('base64'),
      });
    } catch (error) {
      if (isNavigation && this.gate.permit) this.failure = error;
      else this.report(`Not loaded: ${request.url}: ${messageOf(error)}`);
      // Unlike other reasons, this one leaves the page where it was.
      await devTools.send('Fetch.failRequest', {
        requestId,
        errorReason: 'Aborted',
      });
    }
  }

  private send(
    { url, method, headers, postDataEntries }: Paused['request'],
    address?: string,
  ): Promise<Response> {
    const parts = postDataEntries?.map(({ bytes = '' }) =>
      Buffer.from(bytes, 'base64'),
    );
    const body = parts && Buffer.concat(parts);
    return this.http.fetch(url, {
      method,
      headers,
      body,
      address,
      redirect: 'manual',
      signal: this.closed,
    });
  }

  /** For development servers. A socket to elsewhere would miss the proxy. */
  private async connect(page: Playwright.WebSocketRoute): Promise<void> {
    const url = new URL(page.url().replace(/^ws/, 'http'));
    if (!isLoopback(url)) throw new Error('WebSockets reach only this machine');
    await this.gate.check(url);
    const server = new WebSocket(page.url(), page.protocols());
    const opened = new Promise((resolve) =>
      server.addEventListener('open', resolve),
    );
    page.onMessage((message) => opened.then(() => server.send(message)));
    page.onClose(() => server.close());
    server.addEventListener('message', ({ data }) => page.send(data));
    server.addEventListener('close', () => page.close().catch(() => {}));
    this.closed.addEventListener('abort', () => server.close());
  }
}
