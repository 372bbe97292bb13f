/** Lint, type check and tests. Arguments go to `bun test`. */
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './root.ts';

/** Tests wait for other processes much of the time, so one more than the cores pays. */
const WORKERS = Math.min(availableParallelism() + 1, 8);

const scratch = mkdtempSync(join(tmpdir(), 'minicode-build-'));
const given = process.env.MINICODE_TEST_FOLDER;
const folder = given ?? join(scratch, 'minicode');

const STEPS = [
  ['--bun', 'biome', 'check', '--error-on-warnings'],
  ['--bun', 'tsc'],
  ['--bun', 'tsc', '--project', 'src/frontends/web'],
  // Each worker would otherwise compile a folder of its own.
  ...(given ? [] : [['scripts/compile.ts', '--out', folder]]),
  ['test', `--parallel=${WORKERS}`, ...process.argv.slice(2)],
];

const outcomes = STEPS.map(
  (args) =>
    Bun.spawnSync([process.execPath, ...args], {
      cwd: ROOT,
      env: { ...process.env, MINICODE_TEST_FOLDER: folder },
      stdio: ['ignore', 'inherit', 'inherit'],
    }).success,
);
rmSync(scratch, { recursive: true, force: true });
process.exit(outcomes.every(Boolean) ? 0 : 1);
