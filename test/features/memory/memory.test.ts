import { expect, test } from 'bun:test';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listNotes } from '../../../src/features/memory/notes.ts';
import { searchMemories } from '../../../src/features/memory/search.ts';
import { MemoryStore } from '../../../src/features/memory/store.ts';
import { looksSecret } from '../../../src/services/secrets/shapes.ts';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';
import { runSlash } from '../../support/slash.ts';

const ok = { text: 'ok' };
const storeOf = ({ app, session }) =>
  new MemoryStore(app, session.setup, () => {});
const texts = (memories) => memories.map(({ text }) => text);
const fact = (text) => ({
  scope: 'project',
  type: 'fact',
  importance: 0.5,
  text,
});
async function recalled({ session }, prompt) {
  await session.run(prompt);
  const { parts } = session.log.messages.findLast(
    ({ role }) => role === 'user',
  );
  return parts.find(({ text }) => text.startsWith('Recalled'))?.text ?? '';
}

test('recalls what is relevant, once, in English and Chinese', async () => {
  await using a = await agent({ script: [ok, ok, ok, ok, ok] });
  await runSlash(a.session, '/memory add The staging database is on port 5433');
  await runSlash(a.session, '/memory add --user 我们的发布流程需要两个人审批');
  expect(await recalled(a, 'What is the weather on Mars?')).toBe('');
  expect(await recalled(a, '我们的猫需要什么')).toBe('');
  expect(await recalled(a, 'Which databases are there?')).toContain('5433');
  expect(await recalled(a, 'The database again')).toBe('');
  expect(await recalled(a, '怎么发布？')).toContain('审批');
});

test('the index follows the files, and is rebuilt when damaged', async () => {
  await using a = await agent({});
  const store = storeOf(a);
  const { file } = await store.add(fact('Deploy with ansible'));
  expect((await store.add(fact('Deploy  with ansible '))).duplicate).toBe(true);
  expect(await searchMemories(store, 'ansible')).toHaveLength(1);
  writeFileSync(file, '\uFEFFDeploy with helm\r\n');
  expect(await searchMemories(store, 'ansible')).toEqual([]);
  writeFileSync(join(store.indexDir, 'index.sqlite'), 'damaged'.repeat(999));
  expect(texts(await searchMemories(store, 'helm'))).toEqual([
    'Deploy with helm',
  ]);
  const { id } = await store.add(fact('Deploy with ansible'));
  await store.forget(id);
  expect(texts(await store.list())).toEqual(['Deploy with helm']);
  rmSync(file);
  expect(await searchMemories(store, 'helm')).toEqual([]);
});

test("a forgotten user memory stays in no project's index", async () => {
  await using a = await agent({});
  const projectDir = join(a.data, 'projects', 'other');
  const other = new MemoryStore(a.app, { cwd: a.home, projectDir }, () => {});
  const { id } = await storeOf(a).add({ ...fact('I like tea'), scope: 'user' });
  expect(await searchMemories(other, 'tea')).toHaveLength(1);
  expect(existsSync(other.indexDir)).toBe(true);
  await storeOf(a).forget(id);
  expect(existsSync(other.indexDir)).toBe(false);
});

test('importance raises rank, and age lowers it', async () => {
  await using a = await agent({});
  const folder = join(a.data, 'memory');
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'a.md'),
    '---\ncreated: 2001-01-01\n---\ncache old',
  );
  writeFileSync(join(folder, 'b.MD'), 'cache plain');
  writeFileSync(join(folder, 'c.md'), '---\nimportance: 1\n---\ncache vital');
  expect(texts(await searchMemories(storeOf(a), 'cache'))).toEqual([
    'cache vital',
    'cache plain',
    'cache old',
  ]);
});

test('the tool needs approval only for a user memory, and refuses secrets', async () => {
  const add = (text, scope) => call('Memory', { action: 'add', text, scope });
  await using a = await agent({
    script: [
      add('Uses tabs'),
      add('Likes tea', 'user'),
      add('password: hunter22'),
      ok,
    ],
  });
  const { denied } = await a.session.run('go');
  expect(denied).toHaveLength(1);
  expect(texts(await storeOf(a).list())).toEqual(['Uses tabs']);
});

test('notes have a capacity and a time to live', async () => {
  const notes = ['a1', 'b2', 'c3'].map((text) =>
    call('Memory', { action: 'note', text }),
  );
  await using a = await agent({
    config: { memory: { noteCapacity: 2 } },
    script: [...notes, ok],
  });
  await a.session.run('go');
  expect(listNotes(a.session)).toBe('## Working notes\n- b2\n- c3');
  a.session.log.setState('memory-notes', [{ text: 'old', expires: 1 }]);
  expect(listNotes(a.session)).toBeUndefined();
});

test('the refiner sees no tool output, and stores no secret', async () => {
  const proposed = [
    { text: 'Builds use make' },
    { text: 'The token is abc123xyz' },
  ];
  await using a = await agent({
    config: { memory: { refine: true } },
    files: { 'a.txt': 'PLANTED' },
    script: [
      call('Read', { file_path: 'a.txt' }),
      ok,
      { text: JSON.stringify(proposed) },
    ],
  });
  await a.session.run('We build by make');
  const request = JSON.stringify(a.server.requests.at(-1));
  expect(request).toContain('We build by make');
  expect(request).not.toContain('PLANTED');
  expect(texts(await storeOf(a).list())).toEqual(['Builds use make']);
});

test.each([
  ['数据库密码是 abc12345', true],
  ['postgres://me:pw@db/x', true],
  ['API_KEY=abcdef', true],
  ['The token is kept in the vault', false],
  ['Set API_KEY=$KEY first', false],
])('%s looks secret: %p', (text, secret) => {
  expect(looksSecret(text, (same) => same)).toBe(secret);
});

test('vectors recall by meaning, and a silent server leaves keywords', async () => {
  let silent = false;
  const vectorOf = (text) =>
    [
      /car\b|automobile/.test(text),
      /ferry|typo|桂花/.test(text),
      /Mars/.test(text),
      0.1,
    ].map(Number);
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      const { input } = await request.json();
      if (silent)
        await new Promise((done) =>
          request.signal.addEventListener('abort', done),
        );
      return Response.json({
        data: input.map((text, index) => ({
          index,
          embedding: vectorOf(text),
        })),
      });
    },
  });
  await using _ = { [Symbol.asyncDispose]: () => server.stop(true) };
  await using a = await agent({
    config: { embedding: { baseUrl: `${server.url}v1`, model: 'e' } },
    script: [ok, ok, ok],
  });
  await storeOf(a).add(fact('The car is blue'));
  expect(await recalled(a, 'Weather on Mars')).toBe('');
  expect(await recalled(a, 'Which automobile?')).toContain('blue');
  silent = true;
  await storeOf(a).add(fact('Deploy with helm'));
  expect(await recalled(a, 'How to deploy?')).toContain('helm');
});
