/** Lint, type check and tests. Arguments go to `bun test`. */
import { ROOT } from './root.ts';

const STEPS = [
  ['--bun', 'biome', 'check', '--error-on-warnings'],
  ['--bun', 'tsc'],
  ['--bun', 'tsc', '--project', 'src/frontends/web'],
  ['test', '--timeout=120000', ...process.argv.slice(2)],
];

const outcomes = STEPS.map(
  (args) =>
    Bun.spawnSync([process.execPath, ...args], {
      cwd: ROOT,
      stdio: ['ignore', 'inherit', 'inherit'],
    }).success,
);
process.exit(outcomes.every(Boolean) ? 0 : 1);
