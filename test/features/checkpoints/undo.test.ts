import { expect, test } from 'bun:test';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { Recorder } from '../../../src/features/checkpoints/recorder.ts';
import { Store } from '../../../src/features/checkpoints/store.ts';
import { lastTurn, undoTurns } from '../../../src/features/checkpoints/undo.ts';
import { agent } from '../../support/agent.ts';
import { call, until } from '../../support/minicode.ts';
import { runSlash } from '../../support/slash.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

const flags = { permissions: { mode: 'full' } };
const write = (file_path, content) => call('Write', { file_path, content });

function project(files) {
  const [root, dataDir] = [tempDir(files), tempDir()];
  const store = () =>
    new Store(root, dataDir, { dataDir, commandEnv: process.env });
  const warnings = [];
  const turn = (work, access = { kind: 'opaque' }) => {
    const recorder = new Recorder(
      store(),
      { session: 's', index: 0, prompt: 'p' },
      (text) => warnings.push(text),
    );
    recorder.before([access]);
    work();
    recorder.finish();
  };
  const undo = () => undoTurns(store(), lastTurn(store()), async () => 'later');
  return { root, store, turn, undo, warnings };
}

function tree(dir) {
  return fs
    .readdirSync(dir)
    .sort()
    .map((name) => {
      const file = join(dir, name);
      const stats = fs.lstatSync(file);
      if (stats.isSymbolicLink()) return [name, fs.readlinkSync(file)];
      return [
        name,
        stats.mode,
        stats.isDirectory() ? tree(file) : fs.readFileSync(file, 'hex'),
      ];
    });
}

function apply(root, { kind, names, bytes, mode }) {
  let file = root;
  for (const name of names) {
    if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) {
      fs.rmSync(file, { force: true });
      fs.mkdirSync(file);
    }
    file = join(file, name);
  }
  const isFile = fs.lstatSync(file, { throwIfNoEntry: false })?.isFile();
  if (kind !== 'file' || !isFile)
    fs.rmSync(file, { recursive: true, force: true });
  if (kind === 'file') fs.writeFileSync(file, bytes);
  if (kind === 'folder') fs.mkdirSync(file);
  if (kind === 'link') fs.symlinkSync(dirname(file), file);
  if (kind === 'file' || kind === 'folder') fs.chmodSync(file, mode);
}

test.skipIf(process.platform === 'win32')(
  'undo restores any sequence of changes byte for byte (POSIX names)',
  async () => {
    const steps = fc.array(
      fc.record({
        kind: fc.constantFrom('file', 'file', 'folder', 'link', 'remove'),
        names: fc.array(fc.constantFrom('a', 'a b:\n', '__proto__', '-文\\'), {
          minLength: 1,
          maxLength: 3,
        }),
        bytes: fc.uint8Array({ maxLength: 3 }),
        mode: fc.constantFrom(0o700, 0o755),
      }),
    );
    await fc.assert(
      fc.asyncProperty(
        steps,
        fc.array(steps, { maxLength: 3 }),
        async (start, turns) => {
          const { root, turn, undo } = project();
          for (const step of start) apply(root, step);
          const history = [];
          for (const changes of turns) {
            const before = tree(root);
            turn(() => {
              for (const step of changes) apply(root, step);
            });
            if (!Bun.deepEquals(before, tree(root))) history.unshift(before);
          }
          for (const before of history) {
            expect((await undo()).ok).toBe(true);
            expect(tree(root)).toEqual(before);
          }
          expect((await undo()).turns).toEqual([]);
        },
      ),
      { seed: 3, numRuns: 60 },
    );
  },
);

test('a change of ignore rules loses nothing, and secrets are not copied', async () => {
  const { root, turn, undo, store } = project({
    '.gitignore': 'out/\n',
    'out/x': 'mine',
    'src/a': 'a',
    '.env': 'KEY=hush',
  });
  const before = tree(root);
  turn(() => writeFiles(root, { '.gitignore': 'src/\n', 'src/a': 'b' }));
  await undo();
  expect(tree(root)).toEqual(before);
  expect(JSON.stringify(tree(store().dir))).not.toContain(
    Buffer.from('hush').toString('hex'),
  );
});

test('a file past the limit is named', async () => {
  const { root, turn, undo, warnings } = project({ big: '' });
  fs.truncateSync(join(root, 'big'), 300 << 20);
  turn(() => fs.rmSync(join(root, 'big')));
  expect(warnings[0]).toContain('big');
  expect((await undo()).uncovered).toEqual(['big']);
});

test.skipIf(!Bun.which('git'))(
  'git lends only identical bytes, and runs nothing (needs git)',
  async () => {
    const files = Array.from({ length: 300 }, (_, n) => [
      `src/${n}`,
      n % 2 ? `${n}\r\n` : `${n}\n`,
    ]);
    const { root, turn, undo, store } = project({
      ...Object.fromEntries(files),
      '.gitattributes': '* text filter=x\n',
    });
    const git = (...args) => Bun.spawnSync(['git', ...args], { cwd: root });
    git('init');
    git('add', '.');
    git('-c', 'user.name=t', '-c', 'user.email=t@t', 'commit', '-m', 'x');
    for (const key of ['filter.x.clean', 'filter.x.smudge', 'core.fsmonitor'])
      git('config', key, 'touch ran');
    const before = tree(root);
    turn(() => fs.rmSync(join(root, 'src'), { recursive: true }));
    expect(
      store()
        .turns()[0]
        .changes.some((change) => change.before.inGit),
    ).toBe(true);
    await undo();
    expect(tree(root)).toEqual(before);

    // A store from before packs gets them, even after an undo has read from
    // git, and pruning spares them.
    for (const name of ['git', 'packed'])
      fs.rmSync(join(store().dir, name), { recursive: true });
    expect(store().packs.read('0'.repeat(40))).toBeUndefined();
    turn(() => {});
    for (const name of fs.readdirSync(store().dir, { recursive: true }))
      fs.utimesSync(join(store().dir, name), 9, 9);
    turn(() => {});

    const sources = tree(join(root, 'src'));
    turn(() => Bun.spawnSync(['rm', '-rf', '.git', 'src'], { cwd: root }));
    expect((await undo()).failed).toEqual([]);
    expect(tree(join(root, 'src'))).toEqual(sources);
  },
);

test('of two turns at once, neither undoes what the other may have made', async () => {
  const { root, turn, undo } = project({});
  turn(() => {
    Bun.sleepSync(20);
    turn(() => writeFiles(root, { a: 'by either' }));
    writeFiles(root, { b: 'by the first' });
  });
  expect(await undo()).toMatchObject({ kept: ['a'], removed: [] });
});

test('only force passes over a file that cannot be restored', async () => {
  const { root, turn, undo, store } = project({ a: '1', b: 'old' });
  turn(() => writeFiles(root, { a: '2' }));
  turn(() => fs.rmSync(join(root, 'b')));
  writeFiles(root, { 'b/mine': 'in the way' });
  const attempt = (force) =>
    undoTurns(store(), lastTurn(store()), async () => 'overwrite', force);
  expect((await attempt(false)).failed).toMatchObject([{ path: 'b' }]);
  const { gaveUp, backup } = await attempt(true);
  expect(gaveUp).toBe(true);
  expect(fs.readFileSync(join(backup, 'unrestored-0-b'), 'utf8')).toBe('old');
  expect((await undo()).restored).toEqual(['a']);
});

test('pruning drops old turns and their copies only', async () => {
  const { root, turn, undo, store } = project({ a: '1' });
  turn(() => writeFiles(root, { a: '2' }));
  const { id } = store().turns()[0].changes[0].before;
  for (const name of fs.readdirSync(store().dir, { recursive: true }))
    fs.utimesSync(join(store().dir, name), 9, 9);
  turn(() => writeFiles(root, { a: '3' }));
  expect(fs.existsSync(store().objectFile(id))).toBe(false);
  await undo();
  expect(fs.readFileSync(join(root, 'a'), 'utf8')).toBe('2');
  expect((await undo()).turns).toEqual([]);
});

test('/diff, /undo and /rewind, with an ignored file and an edit by the user', async () => {
  await using box = await agent({
    flags,
    files: { '.gitignore': 'out/\n' },
    script: [write('out/a', 'a\n'), 'ok', write('b', 'b\n'), 'ok', 'ok'],
    answer: ({ choices }) => (choices[0].id === 'keep' ? 'keep' : '3'),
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
      await Bun.sleep(60);
      writeFiles(box.cwd, { b: 'mine', c: 'mine', d: 'mine' });
      await Bun.sleep(60);
      return steps[index];
    },
    answer: (request) => asked.push(JSON.stringify(request)) && 'keep',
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
  await using box = await agent({
    flags,
    async script(_, index) {
      const input = { command: 'sleep 0.1; echo > a', run_in_background: true };
      if (index === 0) return call('Bash', input);
      await until(() => box.exists('a'));
      return { text: 'ok', delayMs: 60 };
    },
  });
  await box.session.run('go');
  await runSlash(box.session, '/undo');
  expect(await box.exists('a')).toBe(false);
});

test('a broken store warns once, and the work goes on', async () => {
  await using box = await agent({
    flags,
    script: [write('a', 'a'), write('b', 'b'), 'ok'],
  });
  writeFiles(box.session.setup.projectDir, { checkpoints: '' });
  await box.session.run('go');
  expect(await box.read('b')).toBe('b');
  expect(box.events.filter(({ level }) => level === 'warning')).toHaveLength(1);
});

test('a project large enough for two threads misses no change', async () => {
  const names = Array.from({ length: 10_000 }, (_, n) => `${n % 100}/${n}`);
  const files = (list, text) =>
    Object.fromEntries(list.map((name) => [name, text]));
  const { root, turn, undo } = project(files(names, 'a'));
  const changed = names.slice(0, 100).filter((_, n) => n % 3 === 0);
  await Bun.sleep(50);
  turn(() => {
    writeFiles(root, files(changed, 'b'));
    Bun.sleepSync(50);
  });
  expect((await undo()).restored).toEqual(changed.sort());
});
