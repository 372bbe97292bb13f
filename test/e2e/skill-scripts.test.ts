import { expect, test } from 'bun:test';
import { execFileSync } from 'node:child_process';
import { call, machine } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const AWS_KEY = `AKIA${'Q7'.repeat(8)}`;

/** A repository whose model loads a skill, and runs scripts from the folder that it is told. */
function project(skill, ...commands) {
  const folder = () =>
    /files start at (.*)/.exec(user.server.requests[1].lastResult)[1];
  const user = machine({
    script() {
      const step = user.server.requests.length - 2;
      if (step < 0) return call('Skill', { skill });
      const command = commands[step]?.replaceAll('@', `${folder()}/scripts/`);
      return command ? call('Bash', { command }) : { text: 'done' };
    },
  });
  const git = (...args) =>
    execFileSync('git', args, {
      cwd: user.cwd,
      env: user.env,
      stdio: 'pipe',
    }).toString();
  git('init', '-qb', 'main');
  git('config', 'user.email', 'a@example.com');
  git('config', 'user.name', 'A');
  return {
    ...user,
    git,
    commit(message, files) {
      writeFiles(user.cwd, files);
      git('add', '-A');
      git('commit', '-qm', message);
    },
    async results() {
      await user.prompt('go');
      return user.server.requests.slice(2).map((one) => one.lastResult);
    },
  };
}

test('review finds a removed name that is still used, and a weakened test', async () => {
  using user = project('review', 'sh @changes.sh');
  user.commit('first', {
    'lib.py': 'def total(a):\n  pass\ndef moved(a):\n  pass\n',
    'my app.py': 'total(1)\nmoved(1)\n',
    'test_lib.py': 'assert 1 == 1\n',
  });
  writeFiles(user.cwd, {
    'lib.py': 'def sum_of(a):\n  pass\n',
    'new.py': 'def moved(a):\n  breakpoint()\n',
    'test_lib.py': '@pytest.mark.skip\n',
  });
  const [map] = await user.results();
  expect(map).toContain('still used\nmy app.py:1:total(1)\n\n');
  expect(map).toContain('changed\ntest_lib.py:1: assert 1 == 1');
  expect(map).toContain('singled out\ntest_lib.py:1: @pytest.mark.skip');
  expect(map).toContain('Leftovers\nnew.py:2: breakpoint()');
});

test('commit finds the style, and names a key without showing it', async () => {
  using user = project('commit', 'sh @survey.sh');
  user.commit('fix(api): close the file', { a: '' });
  writeFiles(user.cwd, { 'aws.js': `\nkey = '${AWS_KEY}'`, 'x.log': '' });
  const [survey] = await user.results();
  expect(survey).toContain('Prefixes: fix(api)');
  expect(survey).toContain('aws.js:2: looks like a key\nx.log: a by-product');
  expect(survey).not.toContain(AWS_KEY);
});

test('bisect finds the commit with a new test, and leaves the checkout alone', async () => {
  using user = project(
    'bisect',
    "sh @bisect.sh -k t/new.sh 'sh t/new.sh'",
    'sh @bisect.sh true',
    'sh @bisect.sh false',
  );
  for (let n = 1; n <= 9; n++) user.commit(`step ${n}`, { n: `${n}` });
  writeFiles(user.cwd, {
    n: 'mine',
    't/new.sh': 'echo saw $(cat n); [ $(cat n) -lt 4 ]',
  });
  const [found, passing, failing] = await user.results();
  expect(found).toMatch(/First bad commit.*step 4.*saw 4/s);
  expect(passing).toContain('nothing to find');
  expect(failing).toContain('passed at no commit');
  expect(user.git('status', '-sb')).toBe('## main\n M n\n?? t/\n');
});

test('flaky counts and groups failures, and finds the polluter', async () => {
  using user = project(
    'flaky',
    'sh @repeat.sh 12 "sh sometimes.sh" 3',
    'sh @polluter.sh "sh runner.sh" ./t/victim ./t/*',
  );
  user.commit('first', {
    'sometimes.sh':
      '[ $((RUN % 4)) != 0 ] || { echo "Error on port $RUN"; exit 1; }',
    'runner.sh': 'for test; do . "$test" || exit 1; done',
    't/a': ':',
    't/b c': 'left=1',
    't/d': ':',
    't/e': ':',
    't/victim': '[ -z "$left" ]',
  });
  const [repeated, polluter] = await user.results();
  expect(repeated).toContain('3 of 12 runs failed.\nAfter a fix, 11 clean');
  expect(repeated).toContain('## 3 like run 4\nError on port 4');
  expect(polluter.trim()).toEndWith('fails after:\n./t/b c');
});

test('conflicts shows the base and whose side is whose, and checks the result', async () => {
  using user = project(
    'conflicts',
    'sh @conflicts.sh',
    'git add a; sh @conflicts.sh --check',
    'echo both > a; git add a; sh @conflicts.sh --check',
  );
  user.commit('first', { a: 'old\n' });
  user.git('switch', '-qc', 'topic');
  user.commit('my change', { a: 'mine\n' });
  user.git('switch', '-q', 'main');
  user.commit('their change', { a: 'upstream\n' });
  expect(() => user.git('rebase', 'main', 'topic')).toThrow();
  const [shown, marked, resolved] = await user.results();
  expect(shown).toMatch(
    /rebased ONTO.*ours: .* their change\ntheirs: .* my change/s,
  );
  expect(shown).toContain('upstream\n||||||| base\nold\n=======\nmine');
  expect(marked).toContain('leftover conflict marker');
  expect(resolved).toContain('rebase --continue');
});

test('security has a working pattern for each weakness, and finds a deleted key', async () => {
  using user = project('security', 'sh @scan.sh', 'cat @patterns.txt');
  const bad = [
    'db.execute(f"SELECT * FROM t WHERE id={id}")',
    'run(line, shell=True)',
    'eval(text)',
    'pickle.loads(data)',
    'node.innerHTML = text',
    'open(request.args["name"])',
    'fetch(req.query.url)',
    'get(url, verify=False)',
    'md5(password)',
    'User.create(req.body)',
    'DEBUG = True',
    'strcpy(to, from)',
    'on: pull_request_target',
  ];
  user.commit('first', { 'old.js': AWS_KEY });
  user.commit('second', {
    'old.js': '',
    'bad.py': bad.join('\n'),
    'good.py':
      'db.execute("SELECT * FROM t WHERE id=?", id)\nre.exec(text)\nyaml.safe_load(text)',
  });
  const [leads, patterns] = await user.results();
  for (const title of patterns.match(/^CWE.*/gm))
    expect(leads).toContain(title);
  expect(leads.match(/^bad\.py/gm)).toHaveLength(bad.length);
  expect(leads).toMatch(/removed a key.*old\.js/s);
  expect(leads).not.toMatch(/good\.py|AKIA/);
});

test('profile compares output, and sums a profile by function', async () => {
  using user = project(
    'profile',
    "bash @compare.sh 'echo a' 'echo b' 3",
    "bash @compare.sh 'exit 3'",
    `${process.execPath} @cpuprofile.mjs a.cpuprofile`,
  );
  const node = (id, functionName, children) => ({
    id,
    children,
    callFrame: { functionName, url: 'a.js', lineNumber: 0 },
  });
  user.commit('first', {
    'a.cpuprofile': JSON.stringify({
      nodes: [
        node(1, 'root', [2]),
        node(2, 'main', [3]),
        node(3, 'hot', [4]),
        node(4, 'hot'),
      ],
      samples: [2, 3, 4],
      timeDeltas: [1000, 1000, 2000],
    }),
  });
  const [compared, failed, table] = await user.results();
  expect(compared).toMatch(/A: median \d.*B: median \d.*output DIFFERS/s);
  expect(failed).toContain('It failed: exit 3');
  expect(table).toContain('75.0% hot a.js:1\n 25.0% main');
  expect(table).toContain('100.0% main a.js:1\n 75.0% hot');
});

test('init finds the declared commands and those of CI', async () => {
  using user = project('init', 'sh @survey.sh');
  user.commit('first', {
    'package.json': JSON.stringify({ scripts: { test: 'vitest' } }, null, 2),
    '.github/workflows/ci.yml': 'steps:\n  - run: pnpm test --ci\n',
    'src/api.ts': '// @generated\n',
    'src/a.test.ts': '',
  });
  const [survey] = await user.results();
  expect(survey).toContain('package.json: "test": "vitest"');
  expect(survey).toContain('CI runs\n1 pnpm test --ci');
  expect(survey).toContain('generated\nsrc/api.ts');
  expect(survey).toContain('Tests by folder\n1 src/');
});
