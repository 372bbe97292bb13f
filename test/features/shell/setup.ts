import { afterEach } from 'bun:test';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createShellExtension } from '../../../src/features/shell/index.ts';
import { tempDir } from '../../support/temp.ts';

/** Returns a maker of sessions with the shell tools, ended after each test. */
export function useShell() {
  const made = [];
  afterEach(() => Promise.all(made.splice(0).map((each) => each.dispose())));
  return ({ files, shell } = {}) => {
    const cwd = tempDir(files);
    const outputDir = join(cwd, 'output');
    const session = { id: 's', cwd, outputDir, resultLimit: 2000 };
    const commandEnv = { PATH: process.env.PATH, GIVEN: 'yes', PAGER: 'less' };
    const extension = createShellExtension({ commandEnv }, { shell });
    made.push(extension);
    const call = async (name, input, context) => {
      const tool = extension.tools.find((each) => each.name === name);
      const { signal } = new AbortController();
      const base = { session, cwd, callId: 'c', signal, progress() {} };
      return tool.run(tool.input.parse(input), { ...base, ...context });
    };
    const bash = (command, input, context) =>
      call('Bash', { command, ...input }, context);
    return { extension, session, cwd, outputDir, call, bash };
  };
}

export async function until(condition) {
  while (!(await condition())) await Bun.sleep(10);
}

/** Waits for a command to write a process id to the file `name`. */
export async function pidIn(dir, name = 'pid') {
  const path = join(dir, name);
  await until(() => existsSync(path) && readFileSync(path).length > 0);
  return Number(readFileSync(path, 'utf8'));
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return true;
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

/** Fails by the test's time-out if the process lives on. */
export const ended = (pid) => until(() => !isRunning(pid));
