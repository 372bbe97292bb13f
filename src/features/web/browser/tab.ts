import type { Session } from '../../../agent/session.ts';
import { head } from '../../../platform/clip.ts';
import type { HttpClient } from '../../../platform/http.ts';
import { type BrowserSetup, launch, type Playwright } from './launch.ts';
import { Relay } from './relay.ts';
import { RequestFilter } from './request-filter.ts';

const MAX_PROBLEMS = 30;
const QUIET_MS = 150;
const MAX_QUIET_WAITS = 20;

/** A session's browser, and the page in front. */
export class Tab {
  private readonly gate: RequestFilter;
  private readonly relay: Relay;
  private readonly closing = new AbortController();
  private readonly problems: string[] = [];
  private readonly asking = new Set<Promise<void>>();

  static async open(
    setup: BrowserSetup,
    session: Session,
    http: HttpClient,
  ): Promise<Tab> {
    const browser = await launch(setup, session.cwd);
    try {
      const context = await browser.newContext({
        acceptDownloads: false,
        serviceWorkers: 'block',
      });
      // Each call has a deadline of its own.
      context.setDefaultTimeout(0);
      const tab = new Tab(
        browser,
        context,
        new RequestFilter(session, setup.host.commandEnv),
        http,
      );
      await tab.relay.attach(browser, context);
      return tab;
    } catch (error) {
      await browser.close();
      throw error;
    }
  }

  private constructor(
    private readonly browser: Playwright.Browser,
    private readonly context: Playwright.BrowserContext,
    gate: RequestFilter,
    http: HttpClient,
  ) {
    const report = (problem: string): void => {
      if (this.problems.length < MAX_PROBLEMS)
        this.problems.push(head(problem, 500));
    };
    this.gate = gate;
    this.relay = new Relay(http, this.gate, this.closing.signal, report);
    context.on('weberror', (thrown) => report(`Uncaught ${thrown.error()}`));
    context.on('console', (message) => {
      if (message.type() === 'error')
        report(`${message.text()} (${message.location().url})`);
    });
  }

  get isOpen(): boolean {
    return !this.closing.signal.aborted && this.browser.isConnected();
  }

  address(): string | undefined {
    return this.isOpen ? this.front()?.url() : undefined;
  }

  async page(): Promise<Playwright.Page> {
    return this.front() ?? this.context.pages()[0] ?? this.context.newPage();
  }

  /** Lets `permit` judge navigations, until the result is disposed of. */
  judgeBy(permit: (url: string) => Promise<void>): Disposable {
    this.relay.failure = undefined;
    this.gate.permit = (url) => {
      const asked: Promise<void> = permit(url).finally(() =>
        this.asking.delete(asked),
      );
      this.asking.add(asked);
      return asked;
    };
    return {
      [Symbol.dispose]: () => {
        this.gate.permit = undefined;
      },
    };
  }

  /** Waits for `step` and the requests it sets off. Throws if a navigation failed. */
  async settle(step: Promise<unknown>): Promise<void> {
    await step.catch((error) => {
      throw this.relay.failure ?? error;
    });
    for (let waits = 0; waits < MAX_QUIET_WAITS; waits++) {
      const wasBusy = this.relay.busy;
      await Bun.sleep(QUIET_MS);
      await Promise.allSettled(this.asking);
      if (!wasBusy && !this.relay.busy) break;
    }
    if (this.relay.failure) throw this.relay.failure;
  }

  /** Console errors and blocked requests, each told once. */
  takeProblems(): string[] {
    return this.problems.splice(0);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.browser.close();
  }

  /** The newest window that shows a site, so a link may open another. */
  private front(): Playwright.Page | undefined {
    return this.context.pages().findLast((page) => /^https?:/.test(page.url()));
  }
}
