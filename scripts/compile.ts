/**
 * compile.ts [--release] [--target A,B] [--config FILE] [--out DIR]
 * Makes one green folder, or with --release all that is distributed.
 */
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/platform/errors.ts';
import { bakeConfig } from './build/config.ts';
import { buildFolder } from './build/folder.ts';
import { hostTarget, TARGET_NAMES, targetNamed } from './build/targets.ts';
import { ROOT } from './root.ts';

async function compile(): Promise<void> {
  const { values } = parseArgs({
    options: {
      release: { type: 'boolean' },
      target: { type: 'string' },
      config: { type: 'string' },
      out: { type: 'string' },
    },
  });
  const names =
    values.target?.split(',').map((name) => name.trim()) ??
    (values.release ? TARGET_NAMES : [hostTarget().name]);
  const targets = [...new Set(names)].map(targetNamed);
  const config = values.config ? await bakeConfig(resolve(values.config)) : {};
  const dist = join(ROOT, 'dist');

  if (values.release) {
    const { buildRelease } = await import('./build/release.ts');
    return buildRelease(targets, resolve(values.out ?? dist), config);
  }
  if (values.out && targets.length > 1) {
    throw new Error('Without --release, --out holds one target.');
  }
  for (const target of targets) {
    const folder = values.out ?? join(dist, `minicode-${target.name}`);
    console.log(await buildFolder(target, resolve(folder), config));
  }
}

try {
  await compile();
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
