import { expect, test } from 'bun:test';
import * as z from 'zod';
import { agent } from '../support/agent.ts';
import { call, until } from '../support/minicode.ts';

const full = { permissions: { mode: 'full' } };
const withTool = (tool) => [
  { name: 'test', tools: [{ description: 'd', input: z.object({}), ...tool }] },
];

test('a tool that throws gives the model a result', async () => {
  const run = () => {
    throw new TypeError('boom');
  };
  await using a = await agent({
    flags: full,
    extensions: withTool({ name: 'Bad', run }),
    script: [call('Bad', {}), 'ok'],
  });
  expect(await a.session.run('go')).toMatchObject({
    stopReason: 'end_turn',
    replies: 2,
  });
  expect(a.results()).toMatchObject([{ isError: true, text: 'boom' }]);
});

test('a bad call is told how to be fixed', async () => {
  await using a = await agent({
    script: [call('Reed', {}), call('Read', { limit: 1 }), 'ok'],
  });
  await a.session.run('go');
  const [unknown, invalid] = a.results();
  expect(unknown.text).toContain('The tools are: Read');
  expect(invalid.text).toMatch(
    /file_path: missing[\s\S]*"required":\["file_path"\]/,
  );
});

test('slips in names and types are converted', async () => {
  await using a = await agent({
    files: { 'a.txt': 'one\ntwo\nthree\n' },
    script: [call('read', { path: 'a.txt', limit: '2' }), 'ok'],
  });
  await a.session.run('go');
  expect(a.results()[0].text).toContain('two');
  expect(a.results()[0].text).not.toContain('three');
});

test('reads run together, and results keep the order of the calls', async () => {
  const second = Promise.withResolvers();
  const tool = {
    name: 'Look',
    input: z.object({ n: z.number() }),
    accesses: (_, { cwd }) => [{ kind: 'read', path: cwd }],
    run: async ({ n }) => {
      await (n === 1 ? second.promise : second.resolve());
      return `read ${n}`;
    },
  };
  const calls = [1, 2].map((n) => ({ name: 'Look', input: { n } }));
  await using a = await agent({
    extensions: withTool(tool),
    script: [{ calls }, 'ok'],
  });
  await a.session.run('go');
  expect(a.results().map(({ text }) => text)).toEqual(['read 1', 'read 2']);
});

test('two edits of one file apply, and a read after them sees both', async () => {
  const edit = (from, to) => ({
    name: 'Edit',
    input: { file_path: 'a', old_string: from, new_string: to },
  });
  const calls = [
    edit('x', 'X'),
    edit('y', 'Y'),
    { name: 'Read', input: { file_path: 'a' } },
  ];
  await using a = await agent({
    flags: full,
    files: { a: 'x y\n' },
    script: [{ calls }, 'ok'],
  });
  await a.session.run('go');
  expect(await a.read('a')).toBe('X Y\n');
  expect(a.results()[2].text).toContain('X Y');
});

test('two sessions that edit one file lose nothing', async () => {
  const names = Array.from({ length: 20 }, (_, n) => `<${n}>`);
  const script = ({ messages }) => {
    if (messages.length > 1) return 'ok';
    const parity = Number(messages[0].text.at(-1));
    const mine = names.filter((_, n) => n % 2 === parity);
    return {
      calls: mine.map((name) => ({
        name: 'Edit',
        input: { file_path: 'a', old_string: name, new_string: '.' },
      })),
    };
  };
  await using a = await agent({
    flags: full,
    files: { a: names.join('') },
    script,
  });
  const other = await a.app.openSession({ cwd: a.cwd, attended: false });
  await Promise.all([a.session.run('0'), other.run('1')]);
  expect(await a.read('a')).toBe('.'.repeat(20));
});

test('a deferred tool is described on demand, and answers to its name', async () => {
  await using a = await agent({
    script: [
      call('UseTool', { name: 'Think' }),
      call('UseTool', { name: 'Think', input: '{"thought":"a"}' }),
      call('Think', { thought: 'b' }),
      'ok',
    ],
  });
  await a.session.run('go');
  const [first] = a.server.requests;
  expect(first.tools).not.toContain('Think');
  expect(first.system).toContain('Think');
  expect(JSON.parse(a.results()[0].text).parameters.required).toEqual([
    'thought',
  ]);
  expect(
    a
      .results()
      .slice(1)
      .map(({ view }) => view.text),
  ).toEqual(['a', 'b']);
});

test('the same invalid call ends the turn after a few', async () => {
  await using a = await agent({ script: () => call('Read', {}) });
  const result = await a.session.run('go');
  expect(result).toMatchObject({ stopReason: 'error', replies: 4 });
  expect(result.error).toContain('same failing Read call');
});

test('an empty reply is asked for again, once', async () => {
  await using a = await agent({ script: ['', 'here', '', ''] });
  expect(await a.session.run('go')).toMatchObject({
    stopReason: 'end_turn',
    text: 'here',
  });
  expect((await a.session.run('again')).error).toContain('empty');
});

test('an answer cut at the output limit is kept, and is no success', async () => {
  await using a = await agent({ script: [{ text: 'half', finish: 'length' }] });
  expect(await a.session.run('go')).toMatchObject({
    stopReason: 'error',
    text: 'half',
  });
});

test('after an interrupt every call has a result, and the talk goes on', async () => {
  const calls = ['touch started; sleep 60', 'touch late'].map((command) => ({
    name: 'Bash',
    input: { command },
  }));
  await using a = await agent({ flags: full, script: [{ calls }, 'ok'] });
  const turn = a.session.run('go');
  await until(() => a.exists('started'));
  a.session.interrupt();
  expect((await turn).stopReason).toBe('interrupted');
  expect(a.results()).toHaveLength(2);
  expect(await a.exists('late')).toBe(false);
  expect((await a.session.run('more')).text).toBe('ok');
});

test('a prompt during a turn steers it', async () => {
  await using a = await agent({
    script: (_, index) => {
      if (index === 0) a.session.run('and this');
      return index === 0 ? 'first' : 'second';
    },
  });
  expect(await a.session.run('go')).toMatchObject({
    text: 'second',
    replies: 2,
  });
  expect(a.server.requests[1].messages.at(-1).text).toBe('and this');
});

test('each request extends the one before it', async () => {
  await using a = await agent({
    script: [call('Think', { thought: 'x' }), 'one', 'two'],
  });
  await a.session.run('first');
  await a.session.run('second');
  const bodies = a.server.requests.map(({ body }) => body);
  expect(bodies).toHaveLength(3);
  for (const [index, body] of bodies.slice(1).entries()) {
    const before = bodies[index];
    expect(body.tools).toEqual(before.tools);
    expect(body.messages.slice(0, before.messages.length)).toEqual(
      before.messages,
    );
  }
});

test('a long result is stored whole, where Read can open it', async () => {
  const whole = Array.from({ length: 20_000 }, (_, n) => `line ${n}`).join(
    '\n',
  );
  await using a = await agent({
    extensions: withTool({
      name: 'Long',
      accesses: () => [],
      run: () => whole,
    }),
    script: ({ lastResult }, index) =>
      [
        call('Long', {}),
        call('Read', {
          file_path: lastResult?.match(/of it: (.*)\]/)?.[1],
          offset: 10_001,
          limit: 1,
        }),
        'ok',
      ][index],
  });
  await a.session.run('go');
  const [long, middle] = a.results();
  expect(long.text.length).toBeLessThanOrEqual(50_000);
  expect(long.text).toStartWith('line 0\n');
  expect(long.text).toEndWith('line 19999');
  expect(middle.text).toContain('line 10000');
});
