import { join } from 'node:path';
import {
  findProgram,
  isProgram,
  type ProgramSearch,
  windowsVariable,
} from './program.ts';

const ON_PATH = [
  'google-chrome',
  'google-chrome-stable',
  'microsoft-edge',
  'microsoft-edge-stable',
  'chromium',
  'chromium-browser',
];
const MAC_APPS = ['Google Chrome', 'Microsoft Edge', 'Chromium'];
const WINDOWS_ROOTS = ['ProgramFiles', 'ProgramFiles(x86)', 'LocalAppData'];
const WINDOWS_PROGRAMS = [
  'Google/Chrome/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
  'Chromium/Application/chrome.exe',
];

/** The path of an installed Chrome, Edge or Chromium. */
export function findBrowser(search: ProgramSearch): string | undefined {
  return (
    usualPlaces(search).find(isProgram) ??
    ON_PATH.map((name) => findProgram(name, search)).find(Boolean)
  );
}

function usualPlaces({
  env,
  platform = process.platform,
}: ProgramSearch): string[] {
  if (platform === 'win32') {
    const roots = WINDOWS_ROOTS.flatMap((v) => windowsVariable(env, v) || []);
    return WINDOWS_PROGRAMS.flatMap((p) => roots.map((root) => join(root, p)));
  }
  if (platform !== 'darwin') return [];
  const roots = ['/', ...(env.HOME ? [env.HOME] : [])];
  return MAC_APPS.flatMap((app) =>
    roots.map((root) =>
      join(root, 'Applications', `${app}.app`, 'Contents/MacOS', app),
    ),
  );
}

const OPENERS: Readonly<Record<string, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Shows a page in the user's usual browser, if the system has a way to. */
export function openPage(address: string, search: ProgramSearch): void {
  const [name = '', ...args] = OPENERS[process.platform] ?? ['xdg-open'];
  const program = findProgram(name, search);
  if (!program) return;
  Bun.spawn([program, ...args, address], {
    env: search.env,
    stdio: ['ignore', 'ignore', 'ignore'],
  }).unref();
}
