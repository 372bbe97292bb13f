import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { compileExecutable } from './executable.ts';
import { hostTarget, type Target } from './targets.ts';

/** Makes a green folder, and resolves to the path of its executable. */
export async function buildFolder(
  target: Target,
  folder: string,
): Promise<string> {
  mkdirSync(folder, { recursive: true });
  // Whoever has used an earlier build in place keeps their data.
  for (const name of readdirSync(folder)) {
    if (name !== 'data') rmSync(join(folder, name), { recursive: true });
  }
  const executable = `minicode${target.suffix}`;
  const ripgrep = `vendor/ripgrep/rg${target.suffix}`;
  await compileExecutable(target, join(folder, executable));
  cpSync(target.ripgrep, join(folder, ripgrep));

  const files: Record<string, string> = {};
  for (const name of [executable, ripgrep]) {
    files[name] = Bun.SHA256.hash(
      await Bun.file(join(folder, name)).bytes(),
      'hex',
    );
  }
  const manifest = {
    format: 1,
    name: 'minicode',
    version,
    target: target.name,
    files,
  };
  await Bun.write(
    join(folder, 'manifest.json'),
    `${JSON.stringify(manifest, null, 2)}\n`,
  );
  return join(folder, executable);
}

export function buildHostFolder(folder: string): Promise<string> {
  return buildFolder(hostTarget(), folder);
}
