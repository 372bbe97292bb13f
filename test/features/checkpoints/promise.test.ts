import { expect, test } from 'bun:test';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { project, sh, tree } from '../../support/checkpoints.ts';

/** `UNDO_SEEDS=2000 bun test promise` is the long run. */
const SEEDS = Number(process.env.UNDO_SEEDS ?? 40);

const FILES = {
  '.gitignore': 'data/\n*.db\ndist/\n',
  '.env': 'KEY=1',
  'dev.db': 'rows',
  'a b:\n': 'odd name',
  'src/a': 'a',
  'src/b': 'b',
  'data/x': 'measurements',
  'dist/out': 'built',
  'node_modules/m': 'dependency',
  'lib/c': 'c',
};
const PATHS = [
  ...Object.keys(FILES),
  ...[
    'src',
    'data',
    'lib',
    'dist',
    'new',
    'new/n',
    'src/a/n',
    'data/n',
    'dist/n',
  ],
];
const COMMIT = 'git add -A . && git commit -qm c';
const GIT = [
  COMMIT,
  `cd lib && ${COMMIT}`,
  'git switch -q other',
  'git switch -qc fresh',
  'git switch -q --detach',
  'git reset -q --hard HEAD~',
  'git commit -q --amend -m again',
  'git branch -qD other',
  'git stash -q',
  'git clean -qfdx',
  'git reflog expire --expire=now --all; git gc -q --prune=now',
  'rm -rf .git',
  'rm -rf .git; git init -q',
  'echo src/ > .gitignore',
  'echo > .gitignore',
];

const path = fc.constantFrom(...PATHS);
const step = fc.oneof(
  {
    weight: 1,
    arbitrary: fc.record({
      kind: fc.constant('git'),
      command: fc.constantFrom(...GIT),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({
      kind: fc.constantFrom(
        'tool',
        'write',
        'move',
        'move',
        'remove',
        'symlink',
        'link',
        'chmod',
      ),
      path,
      to: path,
    }),
  },
);
const round = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: 5 }),
  users: fc.array(path, { maxLength: 2 }),
});

let count = 0;

/** A step that cannot be done, such as a move into a file, does nothing. */
function act(root, { kind, path, to, command }) {
  if (kind === 'git')
    return sh(root, `export GIT_CEILING_DIRECTORIES="$PWD"; ${command}`);
  const [file, target] = [path, /move|^link/.test(kind) ? to : path].map(
    (one) => join(root, one),
  );
  try {
    for (const folder of [dirname(file), dirname(target)]) {
      fs.mkdirSync(folder, { recursive: true });
      if (fs.realpathSync(folder) !== folder) return;
    }
    const isLink = fs
      .lstatSync(file, { throwIfNoEntry: false })
      ?.isSymbolicLink();
    if (kind === 'remove') fs.rmSync(file, { recursive: true });
    else if (kind === 'move') fs.renameSync(file, target);
    else if (kind === 'symlink') fs.symlinkSync('nowhere', file);
    else if (isLink) return;
    else if (kind === 'link') fs.linkSync(file, target);
    else if (kind === 'chmod') fs.chmodSync(file, 0o750);
    else fs.writeFileSync(file, `text ${count++}`);
  } catch {}
}

/** Every commit that a ref or HEAD leads to, in any repository of the project. */
function commits(root) {
  const list = `find . -name .git -prune -exec git --git-dir={} rev-list --all ';' 2>/dev/null`;
  return sh(root, list).split('\n').filter(Boolean);
}

const contents = (files) =>
  new Set(files.values().map((entry) => entry.replace(/^\d+ /, '')));
const isFile = (entry) => /^\d+ /.test(entry);

async function check(rounds, force) {
  const { root, recorder, undo, redo, run } = project(FILES);
  run(`git init -qb main && git add -f src .gitignore && git commit -qm 1 && git branch other
    echo more >> src/b && git commit -qam 2 && cd lib && git init -q && ${COMMIT}`);
  for (const { steps, users } of rounds) {
    const [before, history] = [tree(root), commits(root)];
    const turn = recorder();
    for (const one of steps) {
      const access =
        one.kind === 'tool'
          ? { kind: 'write', path: join(root, one.path) }
          : { kind: 'opaque' };
      await turn.before([access]);
      act(root, one);
      await turn.changedBy([access]);
    }
    await turn.finish([], true);
    const left = tree(root);
    if (Bun.deepEquals(before, left)) continue;
    for (const path of users) act(root, { kind: 'write', path });
    const [after, laterHistory] = [tree(root), commits(root)];

    const report = await undo(force ? 'overwrite' : 'later');
    const now = tree(root);
    const named = [
      ...report.kept,
      ...report.spared,
      ...report.stays,
      ...report.uncovered,
      ...report.failed.flatMap(({ path, reason }) => [
        path,
        ...(reason.match(/\.minicode-\d+/) ?? []),
      ]),
    ];
    const isNamed = (path) =>
      named.some((one) => `${path}/`.startsWith(one.replace(/\/?$/, '/')));
    const isUsers = (path) =>
      [...after.keys()].some(
        (one) =>
          left.get(one) !== after.get(one) && `${one}/`.startsWith(`${path}/`),
      );
    for (const path of new Set([...before.keys(), ...now.keys()])) {
      if (now.get(path) === before.get(path)) continue;
      expect([path, isNamed(path) || isUsers(path)]).toEqual([path, true]);
    }
    if (report.ok)
      expect([report.kept, report.failed, report.uncovered].flat()).toEqual([]);

    const kept = contents(now).union(
      contents(report.backup ? tree(report.backup) : new Map()),
    );
    for (const [path, entry] of before) {
      if (!isFile(entry) || isNamed(path) || isUsers(path)) continue;
      expect(kept).toContain(entry.replace(/^\d+ /, ''));
    }
    for (const entry of after.values().filter(isFile))
      expect(kept).toContain(entry.replace(/^\d+ /, ''));
    if (report.failed.length + report.kept.length === 0)
      expect(commits(root)).toEqual(
        expect.arrayContaining([...history, ...laterHistory]),
      );

    expect((await redo()).failed).toEqual([]);
    expect(tree(root)).toEqual(after);
    expect(commits(root)).toEqual(expect.arrayContaining(laterHistory));
  }
  fs.rmSync(root, { recursive: true });
}

test.skipIf(process.platform === 'win32' || !Bun.which('git'))(
  'after undo each file is as before or is named, nothing is gone, and redo returns (POSIX, needs git)',
  () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(round, { minLength: 1, maxLength: 2 }),
        fc.boolean(),
        check,
      ),
      { seed: Number(process.env.UNDO_SEED ?? 17), numRuns: SEEDS },
    ),
  SEEDS * 3000,
);
