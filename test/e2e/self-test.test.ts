import { expect, setDefaultTimeout, test } from 'bun:test';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { withoutPrivate } from '../../src/frontends/setup/self-test/privacy.ts';
import { machine } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

setDefaultTimeout(180_000);

async function selfTest(box) {
  const { stdout, code } = await box.run(['doctor', '--self-test', '--json']);
  const checks = JSON.parse(stdout).checks.map((one) => [one.name, one]);
  return { ...Object.fromEntries(checks), stdout, code };
}

test('passes, asks no model, and leaves nothing behind', async () => {
  const TMPDIR = tempDir();
  using box = machine({ script: [], env: { TMPDIR } });
  const report = await selfTest(box);
  for (const name of ['job', 'undo', 'processes', 'vault', 'sandbox'])
    expect(report[name]).toMatchObject({ status: 'ok' });
  expect(report['terminal UI'].status).toBe('ok');
  expect(report.code).toBe(0);
  expect([...box.server.requests, ...box.server.otherRequests]).toEqual([]);
  for (const folder of [TMPDIR, box.cwd, box.home, box.data])
    expect(readdirSync(folder)).toEqual([]);
});

test('a broken shell fails it, and the report names no path', async () => {
  const folder = tempDir({
    'my secret/sh': '#!/bin/sh\necho "cannot open $0"; exit 3\n',
  });
  const shell = join(folder, 'my secret/sh');
  chmodSync(shell, 0o755);
  using box = machine({ config: { shell, sandbox: 'off' } });
  const { job, processes, sandbox, stdout, code } = await selfTest(box);
  expect(job.detail).toContain('cannot open <path>');
  expect([job.status, processes.status]).toEqual(['fail', 'fail']);
  expect(sandbox.status).toBe('warn');
  expect(stdout).not.toContain('secret');
  expect(code).toBe(1);
});

test.each([
  ["open 'C:\\Users\\Ann Lee\\x': denied", "open '<path>: denied"],
  ['\\\\corp\\share\\a: gone', '<path>: gone'],
  ['no answer from http://a:key@host/v1', 'no answer from <path>'],
  ['ann may not plan', '<name> may not plan'],
])('%s is reported as %s', (text, reported) => {
  expect(withoutPrivate(text, { USER: 'Ann' })).toBe(reported);
});
