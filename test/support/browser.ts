import { expect, test } from 'bun:test';
import {
  canIsolate,
  isIsolated,
  withLoopbackOnly,
} from '../../scripts/bench/loopback.ts';
import { PLAYWRIGHT } from '../../scripts/build/components.ts';
import { finished, greenFolder } from './minicode.ts';

/**
 * Gives the `test` for a file that uses `browse`: `browserTests(import.meta.path)`.
 * The file runs itself again in a network that has only loopback.
 */
export function browserTests(file) {
  if (isIsolated()) return test;
  test.skipIf(!Bun.which('chromium') || !canIsolate())(
    'in a real browser (needs chromium, unshare and ip)',
    async () => {
      const argv = [process.execPath, 'test', file];
      const env = { ...process.env, MINICODE_TEST_FOLDER: greenFolder() };
      const { stderr, code } = await finished(
        Bun.spawn(withLoopbackOnly(argv), { env, stderr: 'pipe' }),
      );
      if (code !== 0) throw new Error(stderr);
      expect(stderr).toMatch(/ [1-9]\d* pass/);
    },
    600_000,
  );
  return () => {};
}

/**
 * Opens `url` in Chromium, with Playwright's context `options`. Use with `await using`:
 * leaving fails on script errors, CSP violations and requests to other origins.
 * `newTab` opens another page in the same profile.
 */
export async function browse(url, options = {}) {
  if (!isIsolated()) throw new Error('Use the test that browserTests gives.');
  const { chromium } = await import(`${PLAYWRIGHT}/index.mjs`);
  const browser = await chromium.launch({
    executablePath: Bun.which('chromium'),
  });
  const context = await browser.newContext({
    viewport: { width: 1200, height: 800 },
    locale: 'en-US',
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const problems = [];
  context.on('weberror', (fault) => problems.push(fault.error().message));
  context.on('console', (message) => {
    // Chromium logs each refusal and dropped connection, which the page itself shows.
    const refusal =
      /status of 4\d\d|HTTP Authentication failed|Connection closed before|net::ERR_(CONNECTION|EMPTY)/.test(
        message.text(),
      );
    if (message.type() === 'error' && !refusal) problems.push(message.text());
  });
  context.on('request', (request) => {
    const foreign = new URL(request.url()).origin !== new URL(url).origin;
    if (foreign) problems.push(`requested ${request.url()}`);
  });
  const newTab = async (address) => {
    const page = await context.newPage();
    await page.goto(address);
    return page;
  };
  return {
    page: await newTab(url),
    newTab,
    problems,
    async [Symbol.asyncDispose]() {
      const seen = [...problems];
      await browser.close();
      expect(seen).toEqual([]);
    },
  };
}
