// Runs inside the network namespace, where the model server has to be too.
// Takes its settings as JSON in an argument, and prints what happened as JSON.
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { call } from '../../support/minicode.ts';
import { startModelServer } from '../../support/model-server.ts';

const { executable, project, home, path, api, testCommand } = JSON.parse(
  process.argv[2],
);

/** Each `yield` is a reply, and evaluates to the result of its call. */
function* debug() {
  const failure = yield call('Bash', { command: testCommand });
  // The failing test names the function under test.
  const [, name] = failure.match(/FAIL: test_py_(encode_\w+)/);
  const hits = yield call('Grep', { pattern: `def py_${name}\\(` });
  const [, file_path, line] = hits.match(/(\S+\.py)[:\n](\d+):/);
  const offset = Number(line);
  const source = yield call('Read', { file_path, offset, limit: 50 });
  const [old_string] = source.match(/s1 = .*/);
  const new_string = old_string.replace(/>> \d+/, '>> 10');
  yield call('Edit', { file_path, old_string, new_string });
  const rerun = yield call('Bash', { command: testCommand });
  return `Fixed ${file_path}. The tests say: ${rerun.match(/^(OK|FAILED)/m)[0]}`;
}

const steps = debug();
using server = startModelServer(({ lastResult }) => {
  try {
    return steps.next(lastResult).value;
  } catch {
    return `The script cannot use this result: ${lastResult}`;
  }
});
const config = { api, baseUrl: server.url, model: 'scripted' };
await Bun.write(join(home, 'config.json'), JSON.stringify(config));

const options = ['--permission-mode=full', '--output-format=json'];
const child = Bun.spawn(
  [executable, '-p', ...options, 'fix the failing test'],
  {
    cwd: project,
    env: { PATH: path, HOME: home, MINICODE_HOME: home },
    timeout: 50_000,
  },
);
console.log(
  JSON.stringify({
    report: await child.stdout.json(),
    exitCode: await child.exited,
    apis: server.requests.map((request) => request.api),
    results: server.requests.slice(1).map((request) => request.lastResult),
    interfaces: Object.keys(networkInterfaces()),
  }),
);
