import { copyFileSync, linkSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';
import { startModelServer } from './model-server.ts';
import { tempDir } from './temp.ts';

/** System tools only: no Node, Bun or ripgrep of the developer's. */
const SYSTEM_PATH =
  process.platform === 'win32' ? process.env.PATH : '/usr/bin:/bin';

let built: string | undefined;

/**
 * The compiled folder, away from the checkout, built once for a test run.
 * MINICODE_TEST_FOLDER names one that is already built.
 */
export function greenFolder() {
  built ??= process.env.MINICODE_TEST_FOLDER ?? build();
  return built;
}

function build() {
  const folder = join(tempDir(), 'minicode');
  const script = join(ROOT, 'scripts/compile.ts');
  const { success, stderr } = Bun.spawnSync([
    process.execPath,
    script,
    '--out',
    folder,
  ]);
  if (!success) throw new Error(stderr.toString());
  return folder;
}

export function executable(folder = greenFolder()) {
  return join(
    folder,
    process.platform === 'win32' ? 'minicode.exe' : 'minicode',
  );
}

/**
 * A user's machine: a project with `files`, a home, a data folder (with
 * `config`), and a scripted model if there is a `script`. Use with `using`.
 */
export function machine({
  files = {},
  script,
  server: serverOptions,
  config,
  env: more = {},
} = {}) {
  const cwd = tempDir(files);
  const home = tempDir();
  const data = tempDir(config ? { 'config.json': JSON.stringify(config) } : {});
  const server = script && startModelServer(script, serverOptions);
  const env = {
    PATH: SYSTEM_PATH,
    HOME: home,
    USERPROFILE: home,
    SYSTEMROOT: process.env.SYSTEMROOT,
    MINICODE_HOME: data,
    ...(server && { MINICODE_BASE_URL: server.url, MINICODE_MODEL: 'test' }),
    ...more,
  };

  const spawn = (args, options = {}) =>
    Bun.spawn([options.executable ?? executable(), ...args], {
      cwd,
      stdin: 'ignore',
      stdout: 'pipe',
      stderr: 'pipe',
      ...options,
      env: { ...env, ...options.env },
    });
  const run = (args, options) => finished(spawn(args, options));
  /** Runs `-p` with JSON output; the parsed line is `json`. */
  const prompt = async (text, args = [], options = {}) => {
    const done = await run(
      [...args, '--output-format', 'json', '-p', text],
      options,
    );
    return { ...done, json: JSON.parse(done.stdout) };
  };
  const read = (name) => Bun.file(join(cwd, name)).text();
  const exists = (name) => Bun.file(join(cwd, name)).exists();

  return {
    cwd,
    home,
    data,
    server,
    env,
    spawn,
    run,
    prompt,
    read,
    exists,
    [Symbol.dispose]: () => server?.close(),
  };
}

export async function finished(child) {
  const [stdout, stderr, code] = await Promise.all([
    child.stdout.text(),
    child.stderr.text(),
    child.exited,
  ]);
  return { stdout, stderr, code };
}

/** A script step that calls one tool. */
export function call(name, input) {
  return { calls: [{ name, input }] };
}

/** Polls until `check` holds; the test's time-out is the limit. */
export async function until(check) {
  while (!(await check())) await Bun.sleep(10);
}

/** A green folder of its own, with more `files`. The executable is a hard link. */
export function greenCopy(files = {}) {
  const folder = tempDir(files);
  for (const name of new Bun.Glob('**').scanSync(greenFolder())) {
    if (name.startsWith('data/')) continue;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const place = name === 'minicode' ? linkSync : copyFileSync;
    place(join(greenFolder(), name), join(folder, name));
  }
  return folder;
}
