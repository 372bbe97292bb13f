import * as fs from 'node:fs';
import { join } from 'node:path';
import { TemporaryFolder } from '../../src/features/checkpoints/copies.ts';
import { Recorder } from '../../src/features/checkpoints/recorder.ts';
import { Store } from '../../src/features/checkpoints/store.ts';
import {
  lastTurn,
  redo,
  undoTurns,
} from '../../src/features/checkpoints/undo.ts';
import { tempDir } from './temp.ts';

const env = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 't',
  GIT_AUTHOR_EMAIL: 't@t',
  GIT_COMMITTER_NAME: 't',
  GIT_COMMITTER_EMAIL: 't@t',
};

/** Runs a shell command in `cwd`, and returns what it printed. */
export function sh(cwd, command) {
  return Bun.spawnSync(['sh', '-c', command], { cwd, env }).stdout.toString();
}

/** A project whose turns are functions or shell commands. */
export function project(files, { dataDir = tempDir(), added } = {}) {
  const root = tempDir(files);
  const temp = new TemporaryFolder();
  const host = { dataDir, commandEnv: env };
  const store = () =>
    new Store({ root, projectDir: dataDir, added }, host, temp);
  const warnings = [];
  const recorder = (signal) =>
    new Recorder(
      store(),
      { session: 's', index: 0, prompt: 'p' },
      { warn: (text) => warnings.push(text), signal },
    );
  const run = (command) => sh(root, command);
  return {
    root,
    store,
    warnings,
    recorder,
    run,
    async turn(work) {
      const one = recorder();
      await one.before([{ kind: 'opaque' }]);
      await (typeof work === 'string' ? run(work) : work());
      await one.finish();
    },
    undo: async (decision = 'later', force = false) =>
      undoTurns(store(), await lastTurn(store()), async () => decision, force),
    redo: (decision = 'later') => redo(store(), async () => decision),
  };
}

/** Every entry outside `.git`, by path. */
export function tree(dir, prefix = '', found = new Map()) {
  for (const name of fs.readdirSync(dir).sort()) {
    if (name === '.git') continue;
    const [file, path] = [join(dir, name), prefix + name];
    const stats = fs.lstatSync(file);
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) found.set(path, `-> ${fs.readlinkSync(file)}`);
    else if (stats.isFile())
      found.set(path, `${mode} ${fs.readFileSync(file, 'latin1')}`);
    else tree(file, `${path}/`, found.set(path, `${mode}/`));
  }
  return found;
}
