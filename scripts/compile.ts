import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildFolder } from './build/folder.ts';
import { hostTarget, targetNamed } from './build/targets.ts';
import { ROOT } from './root.ts';

const { values } = parseArgs({
  options: { out: { type: 'string' }, target: { type: 'string' } },
});
const target = values.target ? targetNamed(values.target) : hostTarget();
const folder = values.out ?? join(ROOT, 'dist', `minicode-${target.name}`);
console.log(await buildFolder(target, resolve(folder)));
