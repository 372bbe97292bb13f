/**
 * `doctor --self-test` proves minicode on the user's own machine, with no model
 * and no network. It works in a temp folder, and reads only the user's `shell`
 * and `sandbox` settings.
 *
 * - job.ts runs the demo's job in a vault, undoes it, and interrupts a command.
 * - sandbox.ts tries what the sandbox must allow and refuse.
 * - terminal.ts drives the terminal UI, and measures the user's terminal.
 * - privacy.ts keeps names and paths out of the report, so that it can be shared.
 */
import { mkdirSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { version } from '../../../../package.json';
import { messageOf } from '../../../platform/errors.ts';
import type { Environment } from '../../../platform/host.ts';
import { runningTarget } from '../../../platform/target.ts';
import { makeTempDir } from '../../../platform/temp.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { sandboxSettings } from '../../../services/config/openings.ts';
import type { DoctorCheck } from '../doctor.ts';
import { ScriptedJob } from './job.ts';
import { withoutPrivate } from './privacy.ts';
import { probeSandbox } from './sandbox.ts';
import type { CheckOutcome, Scratch } from './scratch.ts';
import { driveTerminalUi, measureTerminal } from './terminal.ts';

/** Calls `onCheck` as each check ends. */
export async function selfTest(
  env: Environment,
  onCheck: (check: DoctorCheck) => void,
): Promise<{ ok: boolean; checks: DoctorCheck[] }> {
  const checks: DoctorCheck[] = [];
  async function run(
    name: string,
    test: () => CheckOutcome | Promise<CheckOutcome>,
  ): Promise<void> {
    const outcome = await Promise.try(test).catch(
      (error): CheckOutcome => ({
        status: 'fail',
        detail: withoutPrivate(messageOf(error), env),
      }),
    );
    checks.push({ name, ...outcome });
    onCheck({ name, ...outcome });
  }

  const scratch = await makeScratch(env);
  const job = new ScriptedJob(scratch);
  // A Linux kernel's suffix can name the company that built it.
  const system = /^[\d.]+/.exec(release())?.[0] ?? '';
  await run('system', () => ({
    status: 'ok',
    detail: `minicode ${version} for ${runningTarget()}, on version ${system}`,
  }));
  await run('job', () => job.fixBug());
  await run('undo', () => job.undo());
  await run('processes', () => job.interrupt());
  await run('vault', () => job.inspectVault());
  await job.close();
  await run('sandbox', () => probeSandbox(scratch));
  await run('terminal UI', () => driveTerminalUi(scratch));
  await run('terminal', measureTerminal);
  return { ok: checks.every(({ status }) => status !== 'fail'), checks };
}

async function makeScratch(env: Environment): Promise<Scratch> {
  const root = makeTempDir('test');
  const folder = (name: string): string => {
    mkdirSync(join(root, name), { recursive: true });
    return join(root, name);
  };
  // A configuration that is broken or locked is for plain `doctor` to report.
  const own = await loadConfig({}, { env, cwd: root, ephemeral: true }).catch(
    () => undefined,
  );
  const home = folder('home');
  const others = Object.entries(env).filter(
    ([name]) => name === 'MINICODE_ROOT' || !name.startsWith('MINICODE_'),
  );
  return {
    folder,
    env: { ...Object.fromEntries(others), HOME: home, USERPROFILE: home },
    settings: {
      shell: own?.get((all) => all.shell),
      sandbox: own?.get((all) => sandboxSettings(all.sandbox).backend),
    },
  };
}
