import { afterEach } from 'bun:test';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createShellExtension } from '../../../src/features/shell/index.ts';
import { createSandbox } from '../../../src/platform/sandbox/index.ts';
import { tempDir } from '../../support/temp.ts';

/** Returns a maker of sessions with the shell tools, ended after each test. */
export function setUpShell() {
  const made = [];
  afterEach(() => Promise.all(made.splice(0).map((each) => each.dispose())));
  return ({ files, shell, setting = 'off', cwd = tempDir(files) } = {}) => {
    const dataDir = tempDir({ key: 'SECRET' });
    const home = tempDir({
      '.ssh/id': 'SECRET',
      '.netrc': 'SECRET',
      notes: 'plain',
    });
    const outputDir = join(setting === 'off' ? cwd : dataDir, 'output');
    const events = [];
    const session = {
      id: 's',
      cwd,
      outputDir,
      resultLimit: 2000,
      emit: (event) => events.push(event),
    };
    const commandEnv = { PATH: process.env.PATH, GIVEN: 'yes', PAGER: 'less' };
    const host = { commandEnv, home, dataDir, installDir: home };
    const sandbox = createSandbox({ ...host, secretPaths: [], setting });
    const extension = createShellExtension({ ...host, sandbox }, { shell });
    made.push(extension, { dispose: sandbox.close });
    const call = async (name, input, context) => {
      const tool = extension.tools.find((each) => each.name === name);
      const { signal } = new AbortController();
      const base = { session, cwd, callId: 'c', signal, progress() {} };
      return tool.run(tool.input.parse(input), {
        ...base,
        sandboxed: setting !== 'off',
        ...context,
      });
    };
    const bash = (command, input, context) =>
      call('Bash', { command, ...input }, context);
    return {
      extension,
      session,
      cwd,
      outputDir,
      call,
      bash,
      home,
      dataDir,
      events,
      sandbox,
    };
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
