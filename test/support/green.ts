import { expect } from 'bun:test';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { codingJob, faultsOf } from '../../scripts/platforms/job.ts';
import { finished, greenFolder, machine } from './minicode.ts';
import { tempDir } from './temp.ts';

/** A copy of the compiled folder that nobody has used yet. */
export function freshFolder(folder = join(tempDir(), 'minicode')) {
  const used = join(greenFolder(), 'data');
  cpSync(greenFolder(), folder, {
    recursive: true,
    filter: (path) => path !== used,
  });
  return folder;
}

/** A machine with the coding job, where minicode picks its own data folder. */
export function jobMachine({ env, files } = {}) {
  const job = codingJob();
  const user = machine({
    files: { ...job.files, ...files },
    script: job.script,
    env: { MINICODE_HOME: undefined, ...env },
  });
  const expectDone = () =>
    expect(faultsOf(job, user.server.requests)).toEqual([]);
  return {
    ...user,
    expectDone,
    async runJob(argv) {
      const done = await finished(
        Bun.spawn([...argv, '--permission-mode', 'auto', '-p', 'Fix it.'], {
          cwd: user.cwd,
          env: user.env,
          stdio: ['ignore', 'pipe', 'pipe'],
        }),
      );
      expect(done).toMatchObject({ code: 0 });
      expectDone();
      return done;
    },
  };
}
