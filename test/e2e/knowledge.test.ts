import { expect, test } from 'bun:test';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  codeCell,
  docx,
  notebook,
  paragraph,
  pdf,
} from '../support/documents.ts';
import {
  call,
  executable,
  greenCopy,
  machine,
  until,
} from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

async function kb(user, args, options) {
  const done = await user.run(['kb', ...args, '--json'], options);
  expect(done).toMatchObject({ code: 0 });
  return { ...done, json: JSON.parse(done.stdout) };
}
const found = async (user, args, options) =>
  (await kb(user, ['search', ...args], options)).json;
const names = (hits) => hits.map(({ file }) => basename(file));

test('add follows a folder as it changes, and names what it skips', async () => {
  using user = machine({
    files: {
      'a.md':
        '\uFEFF# Pump\r\n\r\nintro\r\n\r\n## Seals\r\nReplace the gasket.',
      'b.txt': '更换密封圈',
      'c.html': '<h1>Valve</h1><p>solenoid</p>',
      'd.ipynb': notebook([codeCell('x', 'spectrogram()')]),
      '.gitignore': 'out/',
      'out/x.md': 'gasket',
      '.env': 'gasket',
      'bad.pdf': 'gasket',
    },
  });
  await Bun.write(join(user.cwd, 'e.docx'), await docx(paragraph('torque')));
  expect(await found(user, ['gasket'])).toEqual([]);
  const { stderr } = await kb(user, ['add', '.', user.data]);
  expect(stderr).toContain('Skipped .env: it may hold secrets');
  expect(stderr).toMatch(/Skipped bad.pdf: .*damaged/);
  expect(stderr).toContain("minicode's own data");
  expect(await found(user, ['gaskets'])).toMatchObject([
    { heading: 'Pump > Seals', line: 5 },
  ]);
  expect(
    names(await found(user, ['密封 solenoid spectrogram torque'])).sort(),
  ).toEqual(['b.txt', 'c.html', 'd.ipynb', 'e.docx']);

  writeFileSync(join(user.cwd, 'a.md'), 'impeller');
  rmSync(join(user.cwd, 'b.txt'));
  expect((await kb(user, ['add', '.'])).json).toEqual({
    indexed: 1,
    unchanged: 4,
    removed: 1,
    skipped: 2,
  });
  expect(await found(user, ['gasket 密封'])).toEqual([]);
  await kb(user, ['remove', 'a.md']);
  expect(names((await kb(user, ['list'])).json)).not.toContain('a.md');
  for (const args of [
    ['add', 'absent'],
    ['remove', 'a.md'],
    ['search', 'x', '--limit', '0'],
  ])
    expect((await user.run(['kb', ...args])).code).toBe(2);
});

test('add resumes after a kill, and enrichment is searched', async () => {
  const notes = { text: 'zeppelin' };
  let asked = 0;
  using user = machine({
    files: { 'a.md': 'one', 'b.md': 'two' },
    script: () => (++asked === 2 ? new Promise(() => {}) : notes),
  });
  const child = user.spawn(['kb', 'add', '.', '--enrich']);
  await until(() => user.server.requests.length === 2);
  child.kill('SIGKILL');
  await child.exited;
  expect((await kb(user, ['add', '.', '--enrich'])).json).toMatchObject({
    indexed: 1,
    unchanged: 1,
  });
  expect(
    (await found(user, ['zeppelin'])).map(({ text }) => text).sort(),
  ).toEqual(['one', 'two']);
});

test('stages widen a search, and one that fails only gives a notice', async () => {
  using user = machine({
    files: { 'a.md': 'gasket' },
    script: () => ({ text: 'gasket' }),
  });
  await kb(user, ['add', '.']);
  expect(await found(user, ['seal'])).toEqual([]);
  for (const stage of ['--expand', '--hyde']) {
    expect(names(await found(user, ['seal', stage]))).toEqual(['a.md']);
    const env = { MINICODE_BASE_URL: undefined, MINICODE_MODEL: undefined };
    const { json, stderr } = await kb(user, ['search', 'gasket', stage], {
      env,
    });
    expect(json).toHaveLength(1);
    expect(stderr).toContain('Searched without');
  }
});

test('the agent cites the page, and sees no denied file', async () => {
  using user = machine({
    files: { 'private.md': 'gasket gasket' },
    script: ({ lastResult }) =>
      lastResult
        ? { text: lastResult }
        : call('KnowledgeSearch', { query: 'gasket' }),
  });
  await Bun.write(
    join(user.cwd, 'pump.pdf'),
    pdf(['Contents', '', 'Change the gasket yearly']),
  );
  await kb(user, ['add', '.']);
  const { json } = await user.prompt('When?', ['--deny', 'Read(private.md)']);
  expect(json.result).toBe('[pump.pdf, page 3]\nChange the gasket yearly');
});

test('with no index the tool is not offered', async () => {
  using user = machine({ script: [{ text: 'ok' }] });
  await user.prompt('Hello');
  expect(user.server.requests[0].raw).not.toContain('KnowledgeSearch');
});

test('paths follow a stick, and a packed index is searched with your own', async () => {
  using user = machine({
    files: { 'own.md': 'gasket notes' },
    env: { MINICODE_HOME: undefined },
  });
  const [before, after, team] = ['E', 'F', 'team'].map((name) =>
    join(tempDir(), name),
  );
  mkdirSync(before);
  renameSync(greenCopy(), join(before, 'tool'));
  await Bun.write(join(before, 'docs/a.md'), 'gasket');
  await Bun.write(join(before, 'docs/b.md'), 'valve');
  await kb(user, ['add', join(before, 'docs')], {
    executable: executable(join(before, 'tool')),
  });
  renameSync(before, after);
  rmSync(join(after, 'docs/b.md'));
  const moved = { executable: executable(join(after, 'tool')) };
  expect(await found(user, ['gasket'], moved)).toMatchObject([
    { file: join(after, 'docs/a.md') },
  ]);
  expect(
    (await kb(user, ['add', join(after, 'docs')], moved)).json,
  ).toMatchObject({ indexed: 0, unchanged: 1, removed: 1 });

  expect(await user.run(['pack', team, '--kb'], moved)).toMatchObject({
    code: 0,
  });
  const packed = { executable: executable(team) };
  await kb(user, ['add', '.'], packed);
  expect(names(await found(user, ['gasket'], packed)).sort()).toEqual([
    'a.md',
    'own.md',
  ]);
  expect(await user.run(['verify'], packed)).toMatchObject({ code: 0 });
  expect(
    await user.run(['update', '--from', join(after, 'tool')], packed),
  ).toMatchObject({ code: 0 });
  expect(await found(user, ['gasket'], packed)).toHaveLength(2);
});
