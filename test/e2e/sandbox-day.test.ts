import { expect, test } from 'bun:test';
import { freePort } from '../../src/platform/free-port.ts';
import { call, machine } from '../support/minicode.ts';
import { registry } from '../support/registry.ts';
import { service } from '../support/sandbox.ts';
import { tempDir, writeFiles } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

const library = {
  'package.json': JSON.stringify({ name: 'greeter', version: '1.0.0' }),
  'index.js': "module.exports = 'hello'",
};
const scripts = { start: 'node server.js', test: 'node test.js' };
const project = (port, database) => ({
  'package.json': JSON.stringify({
    name: 'site',
    scripts,
    dependencies: { greeter: '1' },
  }),
  '.gitignore': 'node_modules',
  'server.js': `require('http').createServer((_, out) => out.end(require('greeter'))).listen(${port})`,
  'test.js': `fetch('${database}').then((r) => r.text()).then(console.log)`,
});

async function choose(ui, question, label) {
  await ui.waitForDialog(question);
  ui.type(new RegExp(`(\\d)\\. ${label}`).exec(ui.text())[1]);
  await ui.waitFor((text) => !text.includes(question));
}

test('a web project is installed, served, tested and committed with three approvals, all in the sandbox', async () => {
  using packages = registry([tempDir(library)]);
  using database = service();
  const port = freePort();
  const confined = (command, more) =>
    call('Bash', {
      command: `sh -c 'case $TMPDIR in *minicode-sandbox*) ;; *) exit 9;; esac' && ${command}`,
      ...more,
    });
  using m = machine({
    files: project(port, database.url),
    env: { PATH: process.env.PATH },
    script: [
      confined('npm install'),
      confined('npm start', { run_in_background: true }),
      confined(`until curl -s localhost:${port}; do sleep 0.05; done`),
      confined('npm test'),
      confined(
        'git switch -c work --track main && git add -A && git commit -qm site',
      ),
      'All done.',
    ],
  });
  writeFiles(m.home, {
    '.npmrc': `registry=http://localhost:${packages.port}\naudit=false\nupdate-notifier=false`,
    '.gitconfig': '[user]\nname = Ada\nemail = a@b.test',
  });
  const git = (line) =>
    Bun.spawnSync(['git', ...line.split(' ')], {
      cwd: m.cwd,
      env: m.env,
    }).stdout.toString();
  git('init -q -b main');
  git('commit -q --allow-empty -m one');
  await using ui = terminal(m, ['--no-check', 'go'], { cols: 120, rows: 40 });
  await choose(ui, 'It will run in the sandbox', 'Yes, and sandboxed commands');
  await choose(
    ui,
    `connects to port ${packages.port}`,
    'Yes, for this session',
  );
  await choose(
    ui,
    `connects to port ${database.port}`,
    'Yes, for this session',
  );
  await ui.waitFor('All done.');
  expect(await (await fetch(`http://localhost:${port}`)).text()).toBe('hello');
  expect(database.seen).toHaveLength(1);
  expect(git('status -sb')).toBe('## work...main [ahead 1]\n');
});

test('npm asks for no host just to look for its own update', async () => {
  using m = machine({
    files: { 'package.json': JSON.stringify({ scripts: { test: 'exit 1' } }) },
    env: { PATH: process.env.PATH },
    script: [call('Bash', { command: 'npm test' }), 'It fails.'],
  });
  await m.run(['-p', 'go']);
  expect(m.server.requests[1].lastResult).toContain('exit 1');
  expect(m.server.requests[1].lastResult).not.toContain('--allow-host');
});

test("the user's own command gets the terminal, and the model sees what it printed", async () => {
  using m = machine({ script: ['Seen.'] });
  await using ui = terminal(m);
  await ui.waitFor('ask');
  ui.type('!python3\r');
  await ui.waitFor('>>>');
  ui.type('6 * 7\r');
  await ui.waitFor('42');
  ui.type('\x04');
  await ui.waitFor((text) => text.split('42').at(-1).includes('ask'));
  ui.type('go\r');
  await ui.waitFor('Seen.');
  expect(JSON.stringify(m.server.requests[0].messages)).toContain('42');
});
