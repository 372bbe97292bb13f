import { afterEach } from 'bun:test';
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
      model: {},
      emit: (event) => events.push(event),
      notify: (level, text) => events.push({ type: 'notice', level, text }),
      permissions: {
        mode: 'auto',
        places: { added: [] },
        sandboxScope: { cwd, outputDir },
      },
    };
    const commandEnv = { PATH: process.env.PATH, GIVEN: 'yes', PAGER: 'less' };
    const host = { commandEnv, home, dataDir, installDir: home };
    Object.assign(session, { root: session, setup: { host } });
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
