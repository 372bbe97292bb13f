import { expect, test } from 'bun:test';
import { agent } from '../support/agent.ts';
import { call } from '../support/minicode.ts';

const write = (name) => call('Write', { file_path: name, content: 'x' });
const edit = (name, from, to) =>
  call('Edit', { file_path: name, old_string: from, new_string: to });
const asked = (a) =>
  a.events
    .filter(({ type }) => type === 'request')
    .map(({ request }) => request);

test('an edit is shown as a diff, and "once" is once', async () => {
  await using a = await agent({
    files: { a: '1\n' },
    answer: () => 'once',
    script: [edit('a', '1', '2'), edit('a', '2', '3'), 'ok'],
  });
  await a.session.run('go');
  expect(asked(a).map(({ view }) => view.patch)).toEqual([
    expect.stringContaining('-1\n+2'),
    expect.stringContaining('-2\n+3'),
  ]);
  expect(await a.read('a')).toBe('3\n');
});

test('"this file" covers that file until the turn ends', async () => {
  const script = [
    write('a'),
    edit('a', 'x', 'y'),
    write('b'),
    'ok',
    edit('a', 'y', 'z'),
    'ok',
  ];
  await using a = await agent({ answer: () => 'file', script });
  await a.session.run('go');
  await a.session.run('more');
  expect(asked(a).map(({ title }) => title)).toEqual([
    'Write a',
    'Write b',
    'Edit a',
  ]);
});

test('"all edits" does not cover git or a command', async () => {
  const script = [
    write('a'),
    write('b'),
    write('.git/config'),
    call('Bash', { command: 'touch c' }),
    'ok',
  ];
  await using a = await agent({
    answer: ({ title }) => (title === 'Write a' ? 'edits' : 'no'),
    script,
  });
  await a.session.run('go');
  expect(asked(a).map(({ title }) => title)).toEqual([
    'Write a',
    'Write .git/config',
    'Bash touch c',
  ]);
});

test('"from now on" holds in the next session', async () => {
  const touch = call('Bash', { command: 'touch a' });
  await using a = await agent({
    answer: () => 'always',
    script: [touch, 'ok', touch, 'ok'],
  });
  await a.session.run('go');
  const next = await a.app.openSession({ cwd: a.cwd, attended: false });
  next.permissions.mode = 'ask';
  expect((await next.run('go')).denied).toEqual([]);
  expect(asked(a)).toHaveLength(1);
});

test('"no" passes on what the user said', async () => {
  await using a = await agent({
    answer: () => ({ choice: 'no', text: 'use b' }),
    script: [write('a'), 'ok'],
  });
  expect((await a.session.run('go')).denied).toHaveLength(1);
  expect(a.server.requests[1].lastResult).toContain('use b');
  expect(await a.exists('a')).toBe(false);
});

test('an edit that cannot apply is not asked about', async () => {
  await using a = await agent({
    files: { a: '1' },
    answer: () => 'once',
    script: [edit('a', 'absent', '2'), 'ok'],
  });
  await a.session.run('go');
  expect(asked(a)).toEqual([]);
  expect(a.results()[0].isError).toBe(true);
});

test('an interrupt closes the question, and nothing runs', async () => {
  await using a = await agent({
    answer: () => a.session.interrupt() ?? 'once',
    script: [write('a')],
  });
  expect((await a.session.run('go')).stopReason).toBe('interrupted');
  expect(await a.exists('a')).toBe(false);
});

test('a made-up path outside the project is refused with a way back', async () => {
  await using a = await agent({
    script: [write('/home/nobody/a'), write('.git/config'), 'ok'],
  });
  await a.session.run('go');
  const [outside, inside] = a.results().map(({ text }) => text);
  expect(outside).toMatch(/^Permission denied.*its relative path/);
  expect(inside).toStartWith('Permission denied');
  expect(inside).not.toContain('relative path');
});
