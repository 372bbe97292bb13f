// Assumes nothing of the system, so that it runs on Windows and macOS too.
import { expect, test } from 'bun:test';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { codingJob } from '../../scripts/platforms/job.ts';
import { freshFolder, jobMachine } from '../support/green.ts';
import { executable, machine } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

test('a folder with spaces and Chinese in its path does the job, and undoes it', async () => {
  const folder = freshFolder(join(tempDir(), '我的 U盘 #1 %20'));
  const { source, files } = codingJob();
  using user = jobMachine();
  await user.runJob([executable(folder), '--allow', 'Bash']);
  expect(existsSync(join(folder, 'data/projects'))).toBe(true);
  expect(await user.read(source)).toContain('7 + 2');
  await user.run(['undo'], { executable: executable(folder) });
  expect(await user.read(source)).toBe(files[source]);
});

test('the demo fixes its test', async () => {
  const { stdout } = await machine().run(['--demo', '-p']);
  expect(stdout).toContain('PASS: total is 900');
});
