import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
} from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { writeManifest } from '../../src/services/bundle/manifest.ts';
import { ROOT } from '../root.ts';
import { PLAYWRIGHT } from './components.ts';
import type { Files } from './config.ts';
import {
  compileExecutable,
  type Executable,
  shippedFolders,
} from './executable.ts';
import { papersFor } from './papers.ts';
import { hostTarget, type Target } from './targets.ts';

const TUI = join(ROOT, 'node_modules/@earendil-works/pi-tui');

/** Makes a green folder, and resolves to the path of its executable. */
export async function buildFolder(
  target: Target,
  folder: string,
  config: Files = {},
): Promise<string> {
  await assembleFolder([await compileExecutable(target)], folder, config);
  return join(folder, `minicode${target.suffix}`);
}

export function buildHostFolder(folder: string): Promise<string> {
  return buildFolder(hostTarget(), folder);
}

/** One executable lies at the top; several each get a folder under `bin/`. */
export async function assembleFolder(
  executables: Executable[],
  folder: string,
  config: Files,
): Promise<void> {
  const targets = executables.map(({ target }) => target.name);
  const files = {
    ...papersFor(executables),
    ...launchersFor(targets),
    ...config,
  };
  clear(folder);
  for (const { target, path } of executables) {
    const own = executables.length > 1 ? target.name : '';
    const bin = join(folder, own && 'bin', own);
    cpSync(path, join(bin, `minicode${target.suffix}`));
    cpSync(
      target.ripgrep,
      join(folder, 'vendor/ripgrep', own, `rg${target.suffix}`),
    );
    copyTerminalHelper(target, bin);
  }
  copyPlaywright(join(folder, 'vendor/playwright-core'));
  for (const name of shippedFolders()) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  for (const [name, content] of Object.entries(files)) {
    await Bun.write(join(folder, name), content);
    if (isProgram(name)) chmodSync(join(folder, name), 0o755);
  }
  await writeManifest(folder, { version, targets });
}

/** By name, since a Windows build machine has no run bits to look at. */
export function isProgram(path: string): boolean {
  return /(^|\/)(minicode|rg)$|\.(sh|command)$/.test(path);
}

/** Whoever has used an earlier build in place keeps their data. */
function clear(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const names = readdirSync(folder).filter((name) => name !== 'data');
  const manifest = join(folder, 'manifest.json');
  const built =
    existsSync(manifest) &&
    readFileSync(manifest, 'utf8').includes('"minicode"');
  if (names.length > 0 && !built) {
    throw new Error(`${folder} is neither empty nor an earlier build.`);
  }
  for (const name of names) rmSync(join(folder, name), { recursive: true });
}

function launchersFor(targets: string[]): Files {
  const has = (system: RegExp): boolean =>
    targets.some((name) => system.test(name));
  // Whichever line ends Git gave the checkout.
  const launcher = (name: string, lineEnd: string): Files => ({
    [name]: readFileSync(join(ROOT, 'scripts/launchers', name), 'utf8').replace(
      /\r?\n/g,
      lineEnd,
    ),
  });
  return {
    ...(has(/linux|darwin/) && launcher('minicode.sh', '\n')),
    ...(has(/darwin/) && launcher('minicode.command', '\n')),
    ...(has(/windows/) && launcher('minicode.cmd', '\r\n')),
  };
}

/** Without its types, its installers and the pages of its own tools. */
function copyPlaywright(to: string): void {
  const unused = ['types', 'bin', 'lib/vite'].map((name) =>
    join(PLAYWRIGHT, name),
  );
  cpSync(PLAYWRIGHT, to, {
    recursive: true,
    filter: (path) => !unused.includes(path),
  });
}

/** The terminal UI reads modifier keys through it on Windows and macOS. */
function copyTerminalHelper({ name }: Target, bin: string): void {
  if (name.startsWith('linux')) return;
  const platform = name.replace('windows', 'win32');
  const path = `native/${platform.split('-')[0]}/prebuilds/${platform}`;
  cpSync(join(TUI, path), join(bin, path), { recursive: true });
}
