import { expect, test } from 'bun:test';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { agent } from '../../support/agent.ts';
import { project, tree } from '../../support/checkpoints.ts';
import { fileClockPast } from '../../support/file-clock.ts';
import { call, until } from '../../support/minicode.ts';
import { runSlash } from '../../support/slash.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

const flags = { permissions: { mode: 'full' } };
const write = (file_path, content) => call('Write', { file_path, content });

const withGit = test.skipIf(process.platform === 'win32' || !Bun.which('git'));
const COMMIT = 'git add -A && git commit -qm';
const BIG = 300 << 20;
const bytesIn = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .map((name) => fs.statSync(join(dir, name)))
    .filter((stats) => stats.isFile() && stats.nlink === 1)
    .reduce((sum, { size }) => sum + size, 0);
const age = (dir) => {
  for (const name of fs.readdirSync(dir, { recursive: true }))
    fs.utimesSync(join(dir, name), 9, 9);
};

test('ignored and secret files come back, and their copies are private', async () => {
  const { root, turn, undo, store } = project({
    '.gitignore': 'data/\n*.db\n',
    'data/x': 'mine',
    'dev.db': 'rows',
    '.env': 'KEY=hush',
  });
  const before = tree(root);
  await turn('mv data datasets; rm dev.db; : > .env');
  expect((await undo()).ok).toBe(true);
  expect(tree(root)).toEqual(before);
  for (const entry of tree(store().dir).values())
    expect(entry).toMatch(/^(600 |700\/|644 .*\n\d+\n)/);
});

test('a file past the limit is moved back, or named', async () => {
  const { root, turn, undo, redo, warnings } = project({ big: '' });
  fs.truncateSync(join(root, 'big'), BIG);
  await turn('mkdir d; mv big d/moved');
  expect(warnings[0]).toContain('big');
  expect((await undo()).ok).toBe(true);
  expect(fs.readdirSync(root)).toEqual(['big']);
  await redo();
  await undo();

  await turn('mv big changed; echo >> changed; echo > small');
  expect(await undo()).toMatchObject({
    ok: false,
    uncovered: ['big'],
    spared: ['changed'],
    removed: ['small'],
  });
});

test('dependencies are named but not copied, and caches are passed over', async () => {
  const { turn, undo, run } = project({ 'node_modules/m/i.js': 'x', a: '1' });
  await turn('echo 2 > a');
  await turn('mkdir __pycache__; echo > __pycache__/a.pyc');
  await turn('echo y > node_modules/m/i.js');
  expect(await undo()).toMatchObject({
    restored: [],
    stays: ['node_modules/'],
  });
  expect((await undo()).restored).toEqual(['a']);
  expect(run('cat node_modules/m/i.js')).toBe('y\n');
});

test.skipIf(process.platform === 'win32')(
  'hard links and owners are kept (POSIX)',
  async () => {
    const { root, turn, undo, run } = project({ a: 'old', b: 'old' });
    run('ln a link; chown 123:456 b');
    const { uid } = fs.statSync(join(root, 'b'));
    await turn('echo new > a; rm b');
    await undo();
    expect(fs.statSync(join(root, 'a')).nlink).toBe(2);
    expect(run('cat link')).toBe('old');
    expect(fs.statSync(join(root, 'b')).uid).toBe(uid);
  },
);

test
  .skipIf(process.platform === 'win32')
  .each([
    'rm link',
    'rm a link',
    'rm a link sub/link',
    'echo new > t; mv t a',
    'echo new > link; rm a',
  ])('hard links are joined again after: %s (POSIX)', async (command) => {
  const { root, turn, undo, redo, run } = project({ a: 'old', 'sub/b': 'old' });
  run('ln a link; ln a sub/link');
  const look = () => run('cat a link sub/link');
  await turn(command);
  const after = look();
  expect((await undo()).ok).toBe(true);
  const links = (name) => fs.statSync(join(root, name)).nlink;
  expect(['a', 'link', 'sub/link', 'sub/b'].map(links)).toEqual([3, 3, 3, 1]);
  expect(look()).toBe('oldoldold');
  await redo();
  expect(look()).toBe(after);
});

test('a large file that changes a little adds little', async () => {
  const data = randomBytes(8 << 20);
  const { root, turn, undo, store } = project({ db: data });
  await turn('echo 1 >> db');
  const first = bytesIn(store().dir);
  await turn('echo 2 >> db');
  expect(bytesIn(store().dir) - first).toBeLessThan(1 << 20);
  await undo();
  await undo();
  expect(fs.readFileSync(join(root, 'db')).equals(data)).toBe(true);
});

test('an added folder is covered, and what lies beside it is not', async () => {
  const other = tempDir({ 'lib/a': 'old', beside: 'old' });
  const { turn, undo } = project({}, { added: [join(other, 'lib')] });
  await turn(() => writeFiles(other, { 'lib/a': 'new', beside: 'new' }));
  expect((await undo()).ok).toBe(true);
  expect([...tree(other).values()].join()).toMatch(/new,.*old$/);
});

withGit(
  'what git holds takes no room, and runs nothing (needs git)',
  async () => {
    const files = Array.from({ length: 300 }, (_, n) => [
      `src/${n}`,
      n % 2 ? `${n}\r\n` : `${n}\n`,
    ]);
    const { root, turn, undo, store, run } = project({
      ...Object.fromEntries(files),
      binary: randomBytes(4 << 20),
      '.gitattributes': 'src/* text filter=x\n',
    });
    run(`git init -q; ${COMMIT} 1`);
    const log = run('git log');
    for (const key of ['filter.x.clean', 'filter.x.smudge', 'core.fsmonitor'])
      run(`git config ${key} 'touch ran'`);
    const before = tree(root);
    await turn('true');
    expect(bytesIn(store().dir)).toBeLessThan(1 << 20);
    for (const command of ['rm -r src', 'rm -rf .git src binary']) {
      age(store().dir);
      await turn('true');
      await turn(command);
      age(store().dir);
      await turn('true');
      expect(await undo()).toMatchObject({ ok: true });
      expect(tree(root)).toEqual(before);
      expect(run('git log')).toBe(log);
    }
  },
);

withGit('a nested clone comes back with its commits (needs git)', async () => {
  const { turn, undo, run } = project({ 'lib/a': 'a' });
  run(`cd lib; git init -q; ${COMMIT} unpushed`);
  await turn('rm -rf lib');
  await undo();
  expect(run('cd lib; git fsck && git status -s && git log --format=%s')).toBe(
    'unpushed\n',
  );
});

withGit(
  'undo goes back to the branch, and drops no commit (needs git)',
  async () => {
    const { turn, undo, redo, run } = project({ a: '1' });
    run(
      `git init -qb main; ${COMMIT} one; git switch -qc work; echo 2 > a; ${COMMIT} two`,
    );
    const status = () => run('git status -sb');
    await turn('git switch -q main');
    run('git status');
    expect((await undo()).git).toEqual(['HEAD is back on work.']);
    expect(status()).toBe('## work\n');
    await redo();
    expect(status()).toBe('## main\n');
    await undo();

    await turn(`git reset -q --hard main; echo 3 > b; ${COMMIT} three`);
    expect((await undo()).git.join()).toContain(
      'kept as refs/minicode/undone/',
    );
    expect(status()).toBe('## work\n');
    expect(run('git log --all --format=%s')).toContain('three');

    await turn(`echo 4 > a; ${COMMIT} four`);
    expect((await undo()).git.join()).toContain('stay on work');
    expect(status()).toBe('## work\n M a\n');
    expect(run('git log -1 --format=%s')).toBe('four\n');
  },
);

test('of two turns at once, neither undoes what the other may have made', async () => {
  const { root, turn, undo } = project({});
  await turn(async () => {
    await turn(() => writeFiles(root, { a: 'by either' }));
    writeFiles(root, { b: 'by the first' });
  });
  expect(await undo()).toMatchObject({ kept: ['a'], removed: [] });
});

test('only force passes over a file that cannot be restored', async () => {
  const { root, turn, undo } = project({ a: '1', b: 'old' });
  await turn(() => writeFiles(root, { a: '2' }));
  await turn(() => fs.rmSync(join(root, 'b')));
  writeFiles(root, { 'b/mine': 'in the way' });
  expect((await undo('overwrite')).failed).toMatchObject([{ path: 'b' }]);
  const { gaveUp, backup } = await undo('overwrite', true);
  expect(gaveUp).toBe(true);
  expect(fs.readFileSync(join(backup, 'unrestored-0-b'), 'utf8')).toBe('old');
  expect((await undo()).restored).toEqual(['a']);
});

test('pruning drops old turns and their copies only', async () => {
  const { root, turn, undo, store } = project({ a: '1' });
  await turn(() => writeFiles(root, { a: '2' }));
  const [[pack]] = store().turns().next().value.changes[0].before.chunks;
  age(store().dir);
  await turn(() => writeFiles(root, { a: '3' }));
  expect(fs.existsSync(join(store().dir, pack))).toBe(false);
  await undo();
  expect(fs.readFileSync(join(root, 'a'), 'utf8')).toBe('2');
  expect((await undo()).turns).toEqual([]);
});

test('/undo shows its own last turn first, and /redo takes it back', async () => {
  const asked = [];
  const answers = ['cancel', 'yes', 'yes'];
  await using box = await agent({
    flags,
    script: [write('a', 'a'), 'ok', write('b', 'b'), 'ok', 'ok'],
    answer: ({ title, detail }) =>
      asked.push([title, detail]) && answers.shift(),
  });
  await box.session.run('make a');
  const other = await box.app.openSession({ cwd: box.cwd, attended: false });
  await other.run('make b');
  const after = async (command) => {
    await runSlash(box.session, command);
    return fs.readdirSync(box.cwd).sort().join();
  };
  expect(await after('/undo')).toBe('a,b');
  expect(asked).toEqual([['Undo "make a"?', 'Will remove: a']]);
  expect(await after('/undo')).toBe('b');
  expect(await after('/undo')).toBe('b');
  expect(await after('/redo')).toBe('a,b');
  await box.session.run('next');
  expect(box.server.requests.at(-1).raw).toContain('there again: a.');
  expect(box.server.requests.at(-1).raw).not.toContain('undid');
});

test("a file tool's edit outside the project is undone too", async () => {
  const outside = tempDir({ rc: 'old' });
  const edit = {
    file_path: join(outside, 'rc'),
    old_string: 'old',
    new_string: 'new',
  };
  await using box = await agent({
    flags,
    script: [write('a', 'a'), 'ok', call('Edit', edit), 'ok'],
  });
  await box.session.run('one');
  expect((await box.session.run('two')).changedFiles).toEqual([edit.file_path]);
  await runSlash(box.session, '/undo');
  expect(fs.readFileSync(edit.file_path, 'utf8')).toBe('old');
  expect(await box.exists('a')).toBe(true);
});

test('a call does not start if its checkpoint is interrupted', async () => {
  const names = Array.from({ length: 3000 }, (_, n) => [`${n % 30}/${n}`, '.']);
  await using box = await agent({
    flags,
    files: { ...Object.fromEntries(names), 'dev.db': 'rows' },
    script: [call('Bash', { command: 'rm dev.db' }), 'ok'],
  });
  const done = box.session.run('go');
  const turns = join(box.session.setup.projectDir, 'checkpoints/v2/turns');
  while (!fs.existsSync(turns)) await new Promise(setImmediate);
  box.session.interrupt();
  expect((await done).stopReason).toBe('interrupted');
  expect(await box.exists('dev.db')).toBe(true);
  expect(box.events.filter(({ level }) => level === 'warning')).toEqual([]);
});

test('/diff, /undo and /rewind, with an ignored file and an edit by the user', async () => {
  await using box = await agent({
    flags,
    files: { '.gitignore': 'out/\n' },
    script: [write('out/a', 'a\n'), 'ok', write('b', 'b\n'), 'ok', 'ok'],
    answer: ({ choices }) => (choices[0].id === '1' ? '3' : choices[0].id),
  });
  const { session } = box;
  await session.run('first');
  await session.run('second');
  expect((await runSlash(session, '/diff')).views).toContainEqual({
    kind: 'diff',
    path: 'b',
    patch: '@@ -0,0 +1,1 @@\n+b',
  });
  writeFiles(box.cwd, { c: 'mine' });
  await runSlash(session, '/undo');
  await session.run('third');
  expect(session.log.messages.at(-2).parts[0].text).toContain(
    'undid earlier changes to: b.',
  );
  await expect(runSlash(session, '/rewind 9')).rejects.toThrow('1 to 3');
  expect((await runSlash(session, '/rewind')).text).toEndWith('first');
  expect(session.log.messages).toEqual([]);
  expect(fs.readdirSync(box.cwd).sort()).toEqual(['.gitignore', 'c']);
});

test("what the user saves between a turn's calls is not undone unasked", async () => {
  const steps = [
    call('Bash', { command: 'echo turn | tee a b' }),
    call('Read', { file_path: 'c' }),
    write('c', 'turn'),
    'ok',
  ];
  const asked = [];
  await using box = await agent({
    flags,
    files: { a: 'old', b: 'old', c: 'old' },
    async script(_, index) {
      if (index !== 1) return steps[index];
      await fileClockPast();
      writeFiles(box.cwd, { b: 'mine', c: 'mine', d: 'mine' });
      await fileClockPast();
      return steps[index];
    },
    answer: (request) =>
      asked.push(JSON.stringify(request)) && request.choices[0].id,
  });
  await box.session.run('go');
  await runSlash(box.session, '/undo');
  expect(asked[0]).toContain('b, c, d');
  expect(await Promise.all([...'abd'].map(box.read))).toEqual([
    'old',
    'mine',
    'mine',
  ]);
});

test("what a turn's background command writes is the turn's", async () => {
  const command = 'until [ -e go ]; do sleep 0.01; done; echo > a';
  await using box = await agent({
    flags,
    async script(_, index) {
      const input = { command, run_in_background: true };
      if (index === 0) return call('Bash', input);
      await fileClockPast();
      writeFiles(box.cwd, { go: '' });
      await until(() => box.exists('a'));
      await fileClockPast();
      return 'ok';
    },
  });
  await box.session.run('go');
  await runSlash(box.session, '/undo');
  expect(await box.exists('a')).toBe(false);
});

test('a broken store warns once, the work goes on, and undo stops at that turn', async () => {
  await using box = await agent({
    flags,
    script: [write('first', '1'), 'ok', write('a', 'a'), write('b', 'b'), 'ok'],
  });
  await box.session.run('first');
  const dir = join(box.session.setup.projectDir, 'checkpoints');
  fs.renameSync(dir, `${dir}-away`);
  fs.writeFileSync(dir, '');
  await box.session.run('go');
  expect(await box.read('b')).toBe('b');
  expect(box.events.filter(({ level }) => level === 'warning')).toHaveLength(1);
  fs.rmSync(dir);
  fs.renameSync(`${dir}-away`, dir);
  await expect(runSlash(box.session, '/undo')).rejects.toThrow(
    'No full checkpoint',
  );
  expect(await box.exists('first')).toBe(true);
  await runSlash(box.session, '/undo');
  expect(await box.exists('first')).toBe(false);
});

test('a project large enough for two threads misses no change', async () => {
  const names = Array.from({ length: 10_000 }, (_, n) => `${n % 100}/${n}`);
  const files = (list, text) =>
    Object.fromEntries(list.map((name) => [name, text]));
  const { root, turn, undo } = project(files(names, 'a'));
  const changed = names.slice(0, 100).filter((_, n) => n % 3 === 0);
  // Dates have to be older than one tick of the clock to be relied on.
  await fileClockPast();
  await turn(async () => {
    writeFiles(root, files(changed, 'b'));
    await fileClockPast();
  });
  expect((await undo()).restored).toEqual(changed.sort());
});
