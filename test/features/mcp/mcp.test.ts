import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { modern, odd, official } from '../../support/mcp.ts';
import { call, until } from '../../support/minicode.ts';
import { runSlash } from '../../support/slash.ts';

const done = { text: 'done' };
const withServer = (server, script, more = {}) =>
  agent({
    script,
    flags: { mcpServers: { s: server }, permissions: { allow: ['mcp__s'] } },
    ...more,
  });
const notes = (box) =>
  box.session.log.messages
    .flatMap(({ parts }) =>
      parts.filter((part) => part.note).map(({ text }) => text),
    )
    .join('\n');

test('with no server, the prompt says nothing of MCP', async () => {
  await using box = await agent({});
  expect(JSON.stringify(await box.session.promptSections())).not.toMatch(
    /McpTools|MCP servers/,
  );
});

test('tools, images, resources and prompts, from the first reply on', async () => {
  await using box = await withServer(
    official('everything', 'stdio'),
    [
      call('UseTool', { name: 'mcp__s__get-sum', input: { a: 2, b: '3' } }),
      call('mcp__s__get-tiny-image', {}),
      call('mcp__s__list_resources', {}),
      call('mcp__s__read_resource', { uri: 'demo://resource/dynamic/text/1' }),
      call('mcp__s__get-env', {}),
      done,
    ],
    {
      env: {
        MINICODE_API_KEY: 'sk-very-secret-key',
        HTTPS_PROXY: 'http://127.0.0.1:9',
      },
    },
  );
  await box.session.run('go');
  const [sum, image, list, resource, env] = box.results();
  expect(sum.text).toContain('is 5');
  expect(image.parts.map(({ type }) => type)).toContain('image');
  expect(list.text).toContain('demo://resource/');
  expect(resource.text).toContain('Resource 1');
  expect(env.text).toContain('HTTPS_PROXY');
  expect(env.text).not.toContain('MINICODE_API_KEY');
  expect(notes(box)).toContain('- mcp__s__echo(message): ');
  expect(
    (await runSlash(box.session, '/mcp__s__args-prompt "New York" NY')).prompt,
  ).toContain('New York, NY');
  expect((await runSlash(box.session, '/mcp')).text).toStartWith(
    's: connected',
  );
});

test('a read-only hint does not spare approval', async () => {
  await using box = await agent({
    script: [call('mcp__s__a_b', {}), done],
    flags: { mcpServers: { s: odd() } },
  });
  await box.session.run('go');
  expect(box.results()[0].isError).toBe(true);
  expect(box.results()[0].text).toMatch(/approv/i);
});

test('500 tools stay within a budget, and can be found and called', async () => {
  await using box = await withServer(odd('plain', '500'), [
    call('McpTools', { query: 'tool_499' }),
    call('mcp__s__tool_499', {}),
    done,
  ]);
  await box.session.run('go');
  expect(box.results()[0].text).toStartWith('- mcp__s__tool_499()');
  expect(box.results()[1].text).toStartWith('ran tool_499');
  expect(notes(box)).toContain('506 tools');
  expect(notes(box).length).toBeLessThan(4000);
});

test('lists change, clashing names differ, and a dead server starts again', async () => {
  const script = ['grow', 'grown', 'a_b', 'a_b_2', 'die', 'grow'].map((name) =>
    call(`mcp__s__${name}`, {}),
  );
  await using box = await withServer(odd(), [...script, done]);
  await box.session.run('go');
  expect(
    box
      .results()
      .map(({ text, isError }) => (isError ? 'error' : text.split(' ')[1])),
  ).toEqual(['grow', 'grown', 'a.b', 'a_b', 'error', 'grow']);
});

test('progress is shown, and an interrupt cancels only the running call', async () => {
  await using box = await withServer(odd(), [
    call('mcp__s__a_b', {}),
    call('mcp__s__hang', {}),
    call('mcp__s__cancelled', {}),
    done,
  ]);
  const running = box.session.run('go');
  await until(() => box.events.some(({ view }) => view?.text === '1/9'));
  box.session.interrupt();
  await running;
  await box.session.run('again');
  expect(box.results().at(-1).text).toStartWith('1 cancelled');
});

test('broken files and entries are named and skipped', async () => {
  await using box = await agent({
    script: [call('McpTools', {}), done],
    env: { MINICODE_CONFIG: '/no/such/mcp.json' },
    config: {
      mcpServers: {
        bad: { args: 1 },
        gone: { command: 'no-such-program' },
        off: { ...odd(), enabled: false },
        s: { ...odd(), autoApprove: [] },
      },
    },
  });
  await box.session.run('go');
  const notices = box.events
    .filter(({ type }) => type === 'notice')
    .map(({ text }) => text)
    .join('\n');
  for (const name of ['/no/such/mcp.json', '"bad"', 'no-such-program'])
    expect(notices).toContain(name);
  expect(box.results()[0].text).toContain('mcp__s__grow');
  expect(box.results()[0].text).not.toContain('mcp__off');
});

test('odd tools are mended or named, and spoil no other', async () => {
  await using box = await withServer(odd('sloppy'), [
    call('UseTool', { name: 'mcp__s__any', input: { value: [1] } }),
    call('mcp__s__bare', {}),
    done,
  ]);
  await box.session.run('go');
  expect(box.results().map(({ text }) => text)).toEqual([
    'ran any 好',
    'ran bare 好',
  ]);
  expect(JSON.stringify(await runSlash(box.session, '/mcp'))).toContain(
    'has no name',
  );
});

test('a server of revision 2026-07-28 asks the user, and tells of new tools', async () => {
  const asked = [];
  const answers = [
    '0',
    { choice: 'type', text: '9' },
    { choice: 'type', text: '2' },
    'decline',
  ];
  await using box = await withServer(
    modern,
    [
      call('mcp__s__deploy', {}),
      call('mcp__s__deploy', {}),
      call('mcp__s__grow', {}),
      done,
    ],
    {
      answer(request) {
        asked.push(request);
        return answers.shift();
      },
    },
  );
  await box.session.run('go');
  expect(box.results().map(({ text }) => text)).toEqual([
    '{"region":"eu","copies":2}',
    '"no"',
    'grew',
  ]);
  expect(asked[0].title).toBe('MCP server "s" asks: Where to?');
  expect(asked[2].detail).toContain('That does not fit.');
  await until(() => box.session.tools.find('mcp__s__grown'));
});
