import { expect, test } from 'bun:test';
import { commandText } from '../../../src/agent/slash.ts';
import { chineseTranslator } from '../../../src/frontends/cli/chinese.ts';
import { agent } from '../../support/agent.ts';
import { startModelServer } from '../../support/model-server.ts';
import { runSlash } from '../../support/slash.ts';

const say = async (a, line) => commandText(await runSlash(a.session, line));

test('the commands tell of the session', async () => {
  await using a = await agent({
    script: [{ text: 'ok', usage: { input: 900, output: 7 } }],
  });
  await a.session.run('go');
  expect(await say(a, '/help')).toContain('/new, /clear – archive');
  expect(await say(a, '/tools')).toMatch(/^Read – [\s\S]*^Think – /m);
  expect(await say(a, '/info')).toContain('900 in (0 cached), 7 out');
  expect(await say(a, '/config-paths')).toContain(
    `${a.data}/config.json (absent)`,
  );
});

test('each fixed command is described in Chinese too', async () => {
  await using a = await agent({});
  const toChinese = chineseTranslator(a.session);
  const english = a.session.setup.extensions
    .flatMap(({ commands }) => commands ?? [])
    .filter(({ description }) => toChinese(description) === description);
  expect(english.map(({ name }) => name)).toEqual([]);
  expect(toChinese(await say(a, '/help'))).toContain('/help – 列出');
});

test('/model picks from the server, or names a provider with its own key', async () => {
  using other = startModelServer(['from other']);
  await using a = await agent({
    script: ['ok'],
    env: { MINICODE_API_KEY: 'first-key' },
    config: {
      providers: {
        other: { baseUrl: other.url, model: 'far', apiKey: 'other-key' },
      },
    },
    server: { routes: { '/v1/models': { data: [{ id: 'second' }] } } },
    answer: ({ choices }) => choices.at(-1).id,
  });
  await say(a, '/model');
  await say(a, '/stream off');
  await a.session.run('go');
  expect(a.server.requests[0].body.model).toBe('second');
  expect(a.server.requests[0].body.stream).toBeFalsy();
  await say(a, '/model other');
  expect((await a.session.run('go')).text).toBe('from other');
  expect(other.requests[0].headers.authorization).toBe('Bearer other-key');
});

test("the user's own command runs unasked, at a terminal only, and the model sees it", async () => {
  await using a = await agent({
    script: ['ok'],
    flags: { permissions: { mode: 'plan' } },
    session: { atTerminal: true },
  });
  expect(await say(a, '/shell touch a; echo made')).toEndWith('made');
  await a.session.run('go');
  expect(a.server.requests[0].messages[0].text).toContain('echo made\nmade');
  await using remote = await agent({});
  await expect(say(remote, '/shell touch a')).rejects.toThrow('terminal');
});
