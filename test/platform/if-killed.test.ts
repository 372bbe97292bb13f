import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';
import { until } from '../support/minicode.ts';

test.skipIf(process.platform !== 'linux')(
  'a kill just after the start still ends the process (needs /proc)',
  async () => {
    const script = `
    import { startWatched } from ${JSON.stringify(join(ROOT, 'src/platform/if-killed.ts'))};
    startWatched({}, (env) => {
      const { pid } = Bun.spawn(['/bin/sleep', '300'], { env, detached: true, stdio: ['ignore', 'ignore', 'ignore'] });
      Bun.sleepSync(50);
      require('node:fs').writeSync(1, String(pid));
      process.kill(process.pid, 'SIGKILL');
    });`;
    const parent = Bun.spawn([process.execPath, '-e', script]);
    const pid = Number(await parent.stdout.text());
    expect(pid).toBeGreaterThan(0);
    const commandLine = () =>
      Bun.file(`/proc/${pid}/cmdline`)
        .text()
        .catch(() => '');
    await until(async () => (await commandLine()) === '');
  },
);
