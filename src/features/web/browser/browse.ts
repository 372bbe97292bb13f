import type { ToolContext, ToolResult } from '../../../agent/tool.ts';
import { messageOf } from '../../../platform/errors.ts';
import type { ImagePart } from '../../../protocol/message.ts';
import { Deadline } from '../deadline.ts';
import { fetchPage } from '../fetch.ts';
import type { Web } from '../index.ts';
import type { Action, BrowserInput } from '../inputs.ts';
import { type BrowserSetup, NoBrowser, type Playwright } from './launch.ts';
import { readPage } from './read.ts';
import { Tab } from './tab.ts';

const FIND_MS = 5000;

export async function browse(
  input: BrowserInput,
  context: ToolContext,
  web: Web,
  setup: BrowserSetup,
): Promise<string | ToolResult> {
  try {
    if (!web.tab?.isOpen)
      web.tab = await Tab.open(setup, context.session, web.http);
  } catch (error) {
    if (!(error instanceof NoBrowser) || !input.url) throw error;
    const page = await fetchPage({ ...input, url: input.url }, context, web);
    return `Fell back to WebFetch, as ${error.message}. No script ran, and no action was done.\n\n${page}`;
  }
  const { tab } = web;
  // A click may change what a site sends.
  if (input.actions.length > 0) web.cache.clear();
  using deadline = new Deadline(input.timeout, context.signal);
  using _ = tab.judgeBy((url) =>
    deadline.pausedFor(context.permit({ kind: 'reach', url })),
  );
  try {
    return await deadline.race(visit(tab, input));
  } catch (error) {
    const message = Bun.stripANSI(messageOf(error));
    if (!deadline.signal.aborted) throw new Error(message + listProblems(tab));
    // Or the remaining actions would go on unseen.
    await tab.close();
    throw new Error(`${message} The browser was closed.`);
  }
}

async function visit(
  tab: Tab,
  { url, actions, format }: BrowserInput,
): Promise<ToolResult> {
  if (url)
    await tab.settle(
      (await tab.page()).goto(url, { waitUntil: 'domcontentloaded' }),
    );
  const images: ImagePart[] = [];
  for (const action of actions) {
    const page = await tab.page();
    if (action.action === 'screenshot') images.push(await screenshot(page));
    else await tab.settle(act(page, action));
  }
  const shown = await readPage(await tab.page(), format);
  return {
    content: [{ type: 'text', text: shown + listProblems(tab) }, ...images],
  };
}

async function act(
  page: Playwright.Page,
  action: Extract<Action, { selector: string }>,
): Promise<void> {
  const target = page.locator(action.selector);
  if (action.action === 'wait') return target.first().waitFor();
  if (action.action === 'type') {
    await target.fill(action.text, { timeout: FIND_MS });
    if (action.submit) await target.press('Enter');
    return;
  }
  // The click itself has no limit, since its navigation may need approval.
  await target.click({ trial: true, timeout: FIND_MS });
  await target.click();
}

async function screenshot(page: Playwright.Page): Promise<ImagePart> {
  const data = (await page.screenshot()).toString('base64');
  return { type: 'image', mediaType: 'image/png', data };
}

function listProblems(tab: Tab): string {
  const lines = tab.takeProblems().map((problem) => `\n- ${problem}`);
  return lines.length > 0 ? `\n\nConsole errors:${lines.join('')}` : '';
}
