import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type * as Playwright from '../../../../vendor/node_modules/playwright-core/index.d.ts';
import { findBrowser } from '../../../platform/browser.ts';
import { messageOf } from '../../../platform/errors.ts';
import type { Host } from '../../../platform/host.ts';
import { findProgram, isProgram } from '../../../platform/program.ts';
import { makeSensitiveTempDir } from '../../../platform/temp.ts';
import { loadPackage } from './load-package.ts';

export type { Playwright };

export interface BrowserSetup {
  host: Host;
  /** The user's choice of program. */
  browser?: string;
}

/** There is no browser to drive; the message says why. */
export class NoBrowser extends Error {}

/** The browser reaches nothing by itself: `Relay` makes its pages' requests. */
const OFFLINE = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

export async function launch(
  setup: BrowserSetup,
  cwd: string,
): Promise<Playwright.Browser> {
  const executablePath = programOf(setup, cwd);
  const { chromium } = loadPlaywright(setup.host);
  // Crash reports, font caches and certificates go to the home folder.
  const home = makeSensitiveTempDir('browser');
  const env = Object.entries(setup.host.commandEnv).filter(
    ([name]) => !name.startsWith('XDG_'),
  );
  try {
    return await chromium.launch({
      executablePath,
      args: OFFLINE,
      env: { ...Object.fromEntries(env), HOME: home, TMPDIR: home },
      // Chromium refuses to start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: 30_000,
    });
  } catch (error) {
    throw new NoBrowser(
      `${executablePath} did not start (${messageOf(error).split('\n')[0]})`,
    );
  }
}

function programOf({ host, browser }: BrowserSetup, cwd: string): string {
  const search = { env: host.commandEnv, cwd };
  const path = browser
    ? (findProgram(browser, search) ?? browser)
    : findBrowser(search);
  if (path && isProgram(path)) return path;
  throw new NoBrowser(
    browser
      ? `the "browser" setting, ${browser}, is not a program`
      : 'no Chrome, Edge or Chromium is installed',
  );
}

/** By path: bundled, it would look for its files on the build machine. */
function loadPlaywright({ installDir }: Host): typeof Playwright {
  const entry = ['vendor', 'vendor/node_modules']
    .map((folder) => join(installDir, folder, 'playwright-core/index.js'))
    .find((path) => existsSync(path));
  if (!entry) throw new NoBrowser('vendor/playwright-core is missing');
  return loadPackage(entry) as typeof Playwright;
}
