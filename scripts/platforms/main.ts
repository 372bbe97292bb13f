/** Runs each platform's build as far as Linux x64 can. Arguments pick checks by name. */
import { messageOf } from '../../src/platform/errors.ts';
import { makeTempDir } from '../../src/platform/temp.ts';
import { Lab } from './check.ts';
import { linuxChecks } from './linux.ts';
import { macosChecks } from './macos.ts';
import { windowsChecks } from './windows.ts';

const words = process.argv.slice(2);
const checks = [...linuxChecks(), ...windowsChecks(), ...macosChecks()].filter(
  ({ name }) => words.length === 0 || words.some((word) => name.includes(word)),
);
const lab = new Lab(makeTempDir('platforms'));
const counts = { passed: 0, failed: 0, skipped: 0 };

for (const { name, lacks, run } of checks) {
  if (lacks) {
    counts.skipped++;
    console.log(`skip  ${name}\n      needs: ${lacks}`);
    continue;
  }
  try {
    await run(lab);
    counts.passed++;
    console.log(`pass  ${name}`);
  } catch (error) {
    counts.failed++;
    console.log(`FAIL  ${name}\n${messageOf(error).replace(/^/gm, '      ')}`);
  }
}

const { passed, failed, skipped } = counts;
console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exit(failed > 0 || checks.length === 0 ? 1 : 0);
