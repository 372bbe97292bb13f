import { join } from 'node:path';
import { ROOT } from '../root.ts';

export interface Target {
  /** As in `dist/minicode-<name>`. */
  name: string;
  /** `.exe`, or nothing. */
  suffix: string;
  runtime: string;
  ripgrep: string;
}

const PACKAGES = join(ROOT, 'vendor', 'node_modules');

export function targetNamed(name: string): Target {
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
  const os = process.platform === 'win32' ? 'windows' : process.platform;
  return targetNamed(`${os}-${process.arch}`);
}
