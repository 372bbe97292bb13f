import { describe, expect, test } from 'bun:test';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { canIsolate, withLoopbackOnly } from '../../scripts/bench/loopback.ts';
import { executable } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';
import { fetchPackage, PYTHON, unpackPackage } from './real-package/package.ts';

const TEST_COMMAND =
  'python3 -B -m unittest simplejson.tests.test_encode_basestring_ascii';

function findObstacle() {
  if (!canIsolate()) return 'unshare cannot make a network namespace';
  if (!existsSync(PYTHON)) return `${PYTHON} is missing`;
  if (!fetchPackage()) return 'pip could not download simplejson';
}

/** A PATH of its own, since /usr/bin may hold node or rg. */
function systemTools() {
  const dir = tempDir();
  for (const name of ['bash', 'sh', 'python3']) {
    symlinkSync(Bun.which(name, { PATH: '/usr/bin:/bin' }), join(dir, name));
  }
  return dir;
}

async function runOffline(settings) {
  const script = join(import.meta.dir, 'real-package/offline-run.ts');
  const argv = [process.execPath, script, JSON.stringify(settings)];
  return Bun.spawn(withLoopbackOnly(argv)).stdout.json();
}

const obstacle = findObstacle();
if (obstacle) console.warn(`Skipping the real-package tests: ${obstacle}.`);

describe.skipIf(Boolean(obstacle))('offline, with only system tools', () => {
  test.each(['chat', 'responses', 'anthropic'])(
    'the compiled folder fixes a bug in simplejson over %s',
    async (api) => {
      const project = unpackPackage(tempDir());
      const encoder = join(project, 'simplejson/encoder.py');
      const published = readFileSync(encoder, 'utf8');
      // Breaks the first half of each surrogate pair.
      writeFileSync(encoder, published.replace('(n >> 10)', '(n >> 8)'));

      const run = await runOffline({
        executable: executable(),
        project,
        home: tempDir(),
        path: systemTools(),
        api,
        testCommand: TEST_COMMAND,
      });

      expect(run.report.result).toMatch(/^Fixed .*encoder\.py.* say: OK$/);
      expect(run.report).toMatchObject({ ok: true, num_turns: 6, denied: [] });
      expect(run.exitCode).toBe(0);
      expect(run.interfaces).toEqual(['lo']);
      expect(run.apis).toEqual(Array(6).fill(api));
      expect(run.results[0]).toContain('FAILED (failures=');
      expect(readFileSync(encoder, 'utf8')).toBe(published);
    },
  );
});
