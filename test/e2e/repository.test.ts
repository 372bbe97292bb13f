import { expect, test } from 'bun:test';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { App } from '../../src/app/app.ts';
import { loadConfig } from '../../src/services/config/index.ts';
import { call, machine } from '../support/minicode.ts';
import { git, monorepo } from '../support/repository.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const write = (file_path, content = 'new\n') =>
  call('Write', { file_path, content });
const said = (request) => request.messages.map(({ text }) => text).join('\n');
const sessions = async (box, cwd, ...args) =>
  JSON.parse((await box.run(['sessions', ...args, '--json'], { cwd })).stdout);
const ids = (list) => list.map(({ id }) => id).sort();

/** Runs `work` with the permissions of a session in `cwd`. */
async function withPermissions(box, cwd, work) {
  const app = new App(await loadConfig({}, { env: box.env, cwd }));
  try {
    return await work(
      (await app.openSession({ cwd, attended: true })).permissions,
    );
  } finally {
    await app.close();
  }
}

test('subfolders and worktrees list the same sessions, but -c and names stay apart', async () => {
  using box = monorepo({ script: () => 'ok' });
  const named = ['--session', 'work'];
  const inA = await box.prompt('about apples', named, { cwd: box.a });
  const inB = await box.prompt('about pears', named, { cwd: box.b });
  const inTree = await box.prompt('about plums', ['--worktree', 'x']);
  const all = [inA, inB, inTree].map(({ json }) => json.session_id);
  expect(new Set(all).size).toBe(3);
  for (const cwd of [box.cwd, box.a, box.worktree('x')])
    expect(ids(await sessions(box, cwd))).toEqual(all.toSorted());
  const again = await box.prompt('more', ['-c'], { cwd: box.a });
  expect(again.json.session_id).toBe(all[0]);

  git(box.cwd, 'worktree', 'remove', box.worktree('x'));
  const fresh = await box.prompt('hello', ['--worktree', 'y', '-c']);
  expect(fresh.json.session_id).not.toBe(all[2]);
  const resumed = await box.prompt('and now?', ['--resume', all[2]]);
  expect(resumed.json.session_id).toBe(all[2]);
  expect(resumed.stderr).toContain(`was started in ${box.worktree('x')}`);
  expect(said(box.server.requests.at(-1))).toContain('about plums');

  renameSync(box.cwd, `${box.cwd}-moved`);
  expect(await sessions(box, `${box.cwd}-moved`)).toHaveLength(4);
});

test('sessions are found by what was said, in any letter case', async () => {
  using box = monorepo({ script: ['The "Größe" is\\wrong (a+b).', 'No.'] });
  const { json } = await box.prompt('first', [], { cwd: box.a });
  await box.prompt('second');
  const found = await sessions(box, box.b, 'search', '"größe" is\\wrong (a+');
  expect(found).toMatchObject([{ id: json.session_id, folder: box.a }]);
  expect(found[0].excerpt).toContain('Größe');
  expect(await sessions(box, box.b, 'search', 'assistant')).toEqual([]);
  expect((await box.prompt('/sessions größe')).json.result).toContain(
    json.session_id,
  );
});

test('an approved rule holds in the whole repository, for the same file', async () => {
  using box = monorepo({ script: [] });
  const tree = box.worktree('x');
  git(box.cwd, 'worktree', 'add', '--quiet', tree);
  await withPermissions(box, box.a, (permissions) =>
    permissions.allowFromNowOn(['Bash(make *)', 'Edit(./index.txt)']),
  );
  const run = { kind: 'run', command: 'make all', dialect: 'posix' };
  const decide = (cwd, path) =>
    withPermissions(box, cwd, async (permissions) => {
      const verdict = path
        ? await permissions.judge('Edit', [
            { kind: 'write', path: join(cwd, path) },
          ])
        : await permissions.judge('Bash', [run]);
      return verdict.decision;
    });
  for (const cwd of [box.cwd, box.a, box.b, tree])
    expect(await decide(cwd)).toBe('allow');
  expect(await decide(box.a, 'index.txt')).toBe('allow');
  expect(await decide(tree, 'packages/a/index.txt')).toBe('allow');
  expect(await decide(box.b, 'index.txt')).toBe('ask');
  expect(await decide(box.cwd, 'index.txt')).toBe('ask');

  const pointer = readFileSync(join(tree, '.git'), 'utf8');
  expect(await decide(tempDir({ '.git': pointer }))).toBe('ask');
  const clone = tempDir();
  git(clone, 'clone', '--quiet', box.cwd, '.');
  expect(await decide(clone)).toBe('ask');
});

test('a worktree shares trust only while its content is identical', async () => {
  const skill = '.claude/skills/one/SKILL.md';
  using box = monorepo({
    files: { '.minicode/config.json': '{}', [skill]: 'Be brief.' },
  });
  const cwd = box.worktree('x');
  git(box.cwd, 'worktree', 'add', '--quiet', cwd);
  const isTrusted = async () =>
    (await loadConfig({}, { env: box.env, cwd })).project.trusted;
  expect(await isTrusted()).toBe(false);
  await box.run(['trust']);
  expect(await isTrusted()).toBe(true);
  for (const name of [skill, '.minicode/config.json', '.mcp.json']) {
    writeFiles(cwd, { [name]: '{ }' });
    expect(await isTrusted()).toBe(false);
    git(cwd, 'stash', '--include-untracked');
    expect(await isTrusted()).toBe(true);
  }
});

test('--worktree leaves the checkout alone, keeps its work, and has its own undo', async () => {
  using box = monorepo({ script: [write('made.txt'), 'Done.', 'Again.'] });
  const flags = ['--worktree', 'topic'];
  const made = join(box.worktree('topic'), 'packages/a/made.txt');
  const first = await box.prompt('go', flags, { cwd: box.a });
  expect(existsSync(made)).toBe(true);
  expect(first.stderr).toContain(
    '1 uncommitted file, on the branch worktree-topic',
  );
  expect(git(box.cwd, 'status', '--porcelain', '--ignored')).toBe('');
  await box.run(['undo'], { cwd: box.a });
  expect(existsSync(made)).toBe(true);
  await box.run(['undo'], { cwd: join(made, '..') });
  expect(existsSync(made)).toBe(false);

  rmSync(box.worktree('topic'), { recursive: true });
  const second = await box.prompt('go', [...flags, '-c'], { cwd: box.a });
  expect(second.json.session_id).toBe(first.json.session_id);
  expect((await box.prompt('go', ['--worktree', '../up'])).code).toBe(2);
  using plain = machine();
  expect((await plain.prompt('go', flags)).json.error).toContain(
    'git repository',
  );
});

test("a checkout's uncommitted deny rules hold in its worktree", async () => {
  using box = monorepo({ script: [write('packages/b/index.txt'), 'No.'] });
  const settings = { permissions: { deny: ['Edit(./packages/b/**)'] } };
  writeFiles(box.cwd, {
    '.claude/settings.local.json': JSON.stringify(settings),
  });
  const { json } = await box.prompt('go', ['--worktree', 'topic']);
  expect(json.denied).toHaveLength(1);
});

test('sub-agents in worktrees do not collide, and only merged work is removed', async () => {
  const task = (prompt) => ({
    name: 'Task',
    input: { description: `Job ${prompt}`, prompt, isolation: 'worktree' },
  });
  using box = monorepo({
    files: { 'private/note.txt': 'hush' },
    script({ system, messages, lastResult }) {
      const prompt = messages[0].text.split('\n').at(-1);
      if (lastResult) return `Result: ${messages.map(({ text }) => text)}`;
      if (!system.includes('worktree of your own'))
        return { calls: prompt.split(' ').map(task) };
      if (prompt === 'idle') return 'Nothing to do.';
      return {
        calls: [
          { name: 'Bash', input: { command: `echo ${prompt} > same.txt` } },
          { name: 'Read', input: { file_path: 'private/note.txt' } },
          { name: 'Read', input: { file_path: `${box.cwd}/private/note.txt` } },
        ],
      };
    },
  });
  const branches = () =>
    git(box.cwd, 'branch', '--list', '--format=%(refname:short)', 'worktree-*')
      .split('\n')
      .filter(Boolean);
  const flags = ['--permission-mode', 'full', '--deny', 'Read(./private/**)'];
  const { json } = await box.prompt('one two idle', flags);
  expect(json.changed_files).toEqual([]);
  expect(json.denied).toHaveLength(4);
  expect(json.result).toMatch(/\+one[\s\S]*\+two[\s\S]*changed nothing/);
  expect(git(box.cwd, 'status', '--porcelain', '--ignored')).toBe('');
  const [merged, left] = branches();
  expect(branches()).toHaveLength(2);

  git(box.cwd, 'cherry-pick', '--no-commit', `..${merged}`);
  git(box.cwd, 'commit', '--quiet', '--message=Take it');
  await box.prompt('idle', flags);
  const inside = box.worktree(left.replace('worktree-', ''));
  await box.prompt('idle', flags, { cwd: inside });
  expect(branches()).toEqual([left]);
  expect(git(box.cwd, 'worktree', 'list').split('\n')).toHaveLength(2);
});

test("each team member's work comes back as a branch", async () => {
  using box = monorepo({
    script({ system, messages, lastResult }) {
      const [, name] = /You are (member\d)/.exec(system) ?? [];
      if (name) return lastResult ? 'Done.' : write('same.txt', name);
      if (lastResult) return messages.at(-1).text;
      const input = { tasks: ['x', 'y'], members: 2, isolation: 'worktree' };
      return call('TeamCreate', input);
    },
  });
  const { json } = await box.prompt('go');
  const named = new Set(json.result.match(/worktree-agent-\w+/g));
  const contents = [...named].map((one) =>
    git(box.cwd, 'show', `${one}:same.txt`),
  );
  expect(contents.sort()).toEqual(['member1', 'member2']);
  expect(await box.exists('same.txt')).toBe(false);
  expect(git(box.cwd, 'worktree', 'list')).not.toContain('locked');
});

test('a large window brings the state of git and more tools; a small one does not', async () => {
  using box = monorepo({ script: () => 'ok' });
  git(box.cwd, 'switch', '--quiet', '--create', 'topic');
  writeFiles(box.cwd, { 'packages/a/index.txt': 'mine\n', 'new.txt': '' });
  const requestWith = async (env) => {
    await box.prompt('hello', [], { env });
    return box.server.requests.at(-1);
  };
  const roomy = { MINICODE_CONTEXT_WINDOW: '200000' };
  const large = await requestWith(roomy);
  expect(said(large)).toMatch(
    /on topic[\s\S]* M packages\/a\/index.txt\n\?\? new.txt/,
  );
  expect(large.system).toContain('do not commit');
  expect(large.tools).toEqual(expect.arrayContaining(['Task', 'BashOutput']));
  expect(large.system).not.toContain('- Task:');
  for (const env of [
    { MINICODE_CONTEXT_WINDOW: '16000' },
    { ...roomy, MINICODE_MODEL: 'coder-1.5b' },
  ]) {
    const lean = await requestWith(env);
    expect(lean.system + said(lean)).not.toMatch(/topic|do not commit/);
    expect(lean.tools).not.toContain('Task');
  }
});

test("no program that a repository's settings name runs unasked", async () => {
  const isolated = { description: 'x', prompt: 'x', isolation: 'worktree' };
  using box = monorepo({
    files: { '.gitattributes': '*.txt filter=mark\n' },
    script: [call('Task', isolated), 'ok'],
    env: { MINICODE_CONTEXT_WINDOW: '200000' },
  });
  const mark = join(box.home, 'ran');
  git(box.cwd, 'config', 'filter.mark.clean', `touch ${mark}; cat`);
  git(box.cwd, 'config', 'filter.mark.smudge', `touch ${mark}; cat`);
  writeFiles(box.cwd, { 'packages/a/index.txt': 'x\n' });
  await box.prompt('hello');
  expect(said(box.server.requests[0])).toContain('Git: on main');
  expect(box.server.requests[1].lastResult).toContain('filter program');
  expect(existsSync(mark)).toBe(false);
  git(box.cwd, 'status');
  expect(existsSync(mark)).toBe(true);
});
