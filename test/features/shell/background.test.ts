import { expect, test } from 'bun:test';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/minicode.ts';
import { ended, pidIn } from '../../support/process.ts';
import { setUpShell } from './setup.ts';

const setup = setUpShell();
const GATE = 'until [ -e go ]; do sleep 0.01; done';

async function start(command, input) {
  const shell = setup();
  const started = await shell.bash(command, {
    run_in_background: true,
    ...input,
  });
  expect(started).toContain('bash_1');
  const read = (filter) =>
    shell.call('BashOutput', { bash_id: 'bash_1', filter });
  /** Reads until a result holds `text`, and returns the output on the way. */
  const readTo = async (text, filter) => {
    let output = '';
    await until(async () => {
      const { content, view } = await read(filter);
      output += view.output;
      return content.includes(text);
    });
    return output;
  };
  const open = () => Bun.write(join(shell.cwd, 'go'), '');
  return { ...shell, read, readTo, open };
}

test('each read gives only new output, and the status', async () => {
  const job = await start(`printf one; ${GATE}; echo two; exit 4`);
  expect(await job.readTo('one\n[Still running]')).toBe('one');
  expect((await job.read()).content).toBe('(no output)\n[Still running]');
  await job.open();
  expect(await job.readTo('[Exit code 4]')).toBe('two');
});

test.each([
  ['a filtered line', 'ok\\nerror 1\\nerr', 'or 2\\nok', '^error', 'error 2'],
  ['a character', 'error 1\\n\\344\\270', '\\255', undefined, '中'],
  ['an escape sequence', 'error 1\\n\\033[3', '1mred', undefined, 'red'],
])('a read does not split %s', async (_, first, second, filter, expected) => {
  const job = await start(`printf '${first}'; ${GATE}; printf '${second}'`);
  expect(await job.readTo('error 1', filter)).toBe('error 1');
  await job.open();
  expect(await job.readTo('[Exit code 0]', filter)).toBe(expected);
});

test('a bad filter loses no output', async () => {
  const job = await start('echo kept; echo $$ >pid');
  await ended(await pidIn(job.cwd));
  await expect(job.read('(')).rejects.toThrow('Invalid regular expression');
  expect(await job.readTo('[Exit code 0]')).toBe('kept');
});

test.each(['wait', 'exit'])('KillShell ends the tree (%s)', async (last) => {
  const job = await start(`sleep 600 & echo $! >pid; ${last}`);
  const pid = await pidIn(job.cwd);
  const status = last === 'exit' ? '[Exit code 0]' : '[Killed]';
  if (last === 'exit') await job.readTo(status);
  await job.call('KillShell', { shell_id: 'bash_1' });
  await ended(pid);
  expect((await job.read()).content).toEndWith(status);
});

test('a time-out that is given applies', async () => {
  const job = await start('sleep 600', { timeout: 20 });
  expect(await job.readTo('Timed out after 20 ms')).toBe('');
});

test('an endless flood is capped and leaves other commands running', async () => {
  const { bash, read, outputDir } = await start('yes');
  await bash('until [ -e output/*.log ]; do sleep 0.01; done');
  const file = join(outputDir, readdirSync(outputDir)[0]);
  await until(() => statSync(file).size === 16 * 2 ** 20);
  expect((await bash('echo hi')).content).toBe('hi');
  expect((await read()).content.length).toBeLessThanOrEqual(2000);
  expect(statSync(file).size).toBe(16 * 2 ** 20);
});

test('ids belong to one session', async () => {
  const { call, session } = await start('true');
  await expect(call('KillShell', { shell_id: 'x' })).rejects.toThrow(
    'Known: bash_1',
  );
  await expect(
    call('BashOutput', { bash_id: 'bash_1' }, { session: { ...session } }),
  ).rejects.toThrow('Known: none');
});
