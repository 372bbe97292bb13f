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
      const argv = [process.execPath, 'test', '--timeout=90000', file];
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
 */
export async function browse(url, options = {}) {
  if (!isIsolated()) throw new Error('Use the test that browserTests gives.');
  const { chromium } = await import(`${PLAYWRIGHT}/index.mjs`);
  const browser = await chromium.launch({
    executablePath: Bun.which('chromium'),
  });
  const page = await browser.newPage({
    viewport: { width: 1200, height: 800 },
    locale: 'en-US',
    ...options,
  });
  page.setDefaultTimeout(20_000);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => {
    // Chromium logs each refusal by the API, which the page itself shows.
    const refusal = /status of 4\d\d/.test(message.text());
    if (message.type() === 'error' && !refusal) problems.push(message.text());
  });
  page.on('request', (request) => {
    const foreign = new URL(request.url()).origin !== new URL(url).origin;
    if (foreign) problems.push(`requested ${request.url()}`);
  });
  await page.goto(url);
  return {
    page,
    problems,
    async [Symbol.asyncDispose]() {
      const seen = [...problems];
      await browser.close();
      expect(seen).toEqual([]);
    },
  };
}
