import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';
import { until } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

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

test.skipIf(process.platform === 'win32')(
  'a kill between writing in place and truncating leaves the old file (needs sh)',
  async () => {
    const file = join(tempDir({ a: 'the old text' }), 'a');
    const script = `
    import { writeFileSafely } from ${JSON.stringify(join(ROOT, 'src/platform/safe-write.ts'))};
    const file = ${JSON.stringify(file)};
    fs.linkSync(file, file + '-link');
    const handles = Object.getPrototypeOf(await fs.promises.open(file));
    const { truncate } = handles;
    handles.truncate = function (length) {
      if (length !== 3) return truncate.call(this, length);
      fs.writeSync(1, fs.readFileSync(file));
      process.kill(process.pid, 'SIGKILL');
    };
    await writeFileSafely(file, 'NEW');`;
    const parent = Bun.spawn([process.execPath, '-e', script]);
    expect(await parent.stdout.text()).toBe('NEW old text');
    const text = () => Bun.file(`${file}-link`).text();
    await until(async () => (await text()) === 'the old text');
  },
);
