import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFilesExtension } from '../../../src/features/files/index.ts';
import { tempDir } from '../../support/temp.ts';

/** The file tools, at work in a new folder that holds `files`. */
export function project(
  files = {},
  { resultLimit = 30_000, mayRead = () => true, env = {} } = {},
) {
  const dir = tempDir(files);
  const { tools } = createFilesExtension({
    commandEnv: { ...process.env, ...env },
    home: join(dir, 'home'),
    installDir: join(import.meta.dir, '../../..'),
    dataDir: dir,
  });
  const abort = new AbortController();
  const context = {
    session: { resultLimit },
    cwd: dir,
    signal: abort.signal,
    mayRead,
  };
  const invoke = (method) => async (name, input) => {
    const tool = tools.find((one) => one.name === name);
    return tool[method](tool.input.parse(input), context);
  };
  const run = invoke('run');
  return {
    dir,
    tools,
    abort,
    run,
    preview: invoke('preview'),
    accesses: invoke('accesses'),
    bytes: (name = 'f') => readFileSync(join(dir, name)),
    text: (name = 'f') => readFileSync(join(dir, name), 'utf8'),
    edit: (old_string, new_string, more) =>
      run('Edit', { file_path: 'f', old_string, new_string, ...more }),
  };
}
