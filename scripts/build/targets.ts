import { join } from 'node:path';
import { runningTarget } from '../../src/platform/target.ts';
import { ROOT } from '../root.ts';

export interface Target {
  /** As in `dist/minicode-<name>`. */
  name: string;
  /** `.exe`, or nothing. */
  suffix: string;
  runtime: string;
  ripgrep: string;
}

export const TARGET_NAMES = [
  'linux-x64',
  'linux-arm64',
  'linux-x64-musl',
  'darwin-x64',
  'darwin-arm64',
  'windows-x64',
  'windows-arm64',
];

const PACKAGES = join(ROOT, 'vendor', 'node_modules');

export function targetNamed(name: string): Target {
  if (!TARGET_NAMES.includes(name)) {
    throw new Error(
      `Unknown target "${name}". The targets are: ${TARGET_NAMES.join(', ')}`,
    );
  }
  const suffix = name.startsWith('windows') ? '.exe' : '';
  const bun = name.replace('arm64', 'aarch64');
  const ripgrep = name.replace('-musl', '').replace('windows', 'win32');
  return {
    name,
    suffix,
    runtime: join(PACKAGES, `@oven/bun-${bun}/bin/bun${suffix}`),
    ripgrep: join(PACKAGES, `@vscode/ripgrep-${ripgrep}/bin/rg${suffix}`),
  };
}

export function hostTarget(): Target {
  return targetNamed(runningTarget());
}
