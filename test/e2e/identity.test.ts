import { expect, test } from 'bun:test';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sealKey } from '../../src/services/config/seal.ts';
import { editor } from '../support/editor.ts';
import { call, machine, until } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { readUntil, serve } from '../support/serve.ts';
import { tempDir } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

const write = call('Write', { file_path: 'a.txt', content: 'one\n' });
const READER = { name: 'Reader', prompt: 'Only read.', tools: ['Read'] };

async function start({ api }, bot?) {
  return `/api/sessions/${(await api('POST', '/api/sessions', { bot })).id}`;
}

async function say({ api, request }, path, text, last = 'turn_end') {
  const stream = await request('GET', `${path}/events`);
  await api('POST', `${path}/prompts`, { text });
  return (await readUntil(stream, last)).at(-1);
}

const idOf = (path) => path.split('/').at(-1);

/** A read-only bot's chat in plan mode, in which one thing has been said. */
async function readerChat(server, more = {}) {
  const bot = await server.api('POST', '/api/bots', { ...READER, ...more });
  const path = await start(server, bot.id);
  await server.api('PATCH', path, { mode: 'plan' });
  await say(server, path, 'Look');
  return { bot, path, id: idOf(path) };
}

test('/restore, the command line and an editor open a chat with its own rights', async () => {
  const job = call('Bash', { command: 'sleep 60', run_in_background: true });
  using box = machine({ script: (_, at) => (at === 1 ? job : 'Done.') });
  const last = () => box.server.requests.at(-1);
  await using server = await serve(box, ['--permission-mode', 'full']);
  const { path, id } = await readerChat(server, { model: 'own' });
  await server.api('POST', `${path}/prompts`, { text: '/rewind 1' });
  await server.api('DELETE', path);
  const first = await start(server);
  await say(server, first, 'Serve');

  await server.api('POST', `${first}/prompts`, { text: `/restore ${id}` });
  await say(server, path, 'Again');
  expect([last().tools, last().body.model]).toEqual([['Read'], 'own']);
  expect((await server.api('GET', path)).mode).toBe('plan');
  expect(await server.api('GET', first)).toMatchObject({
    mode: 'full',
    background: [{ command: 'sleep 60' }],
  });
  await server.stop();

  const { json } = await box.prompt('/status', ['--resume', id]);
  expect(json.result).toContain('Mode: plan');
  await box.prompt('More', ['--resume', id]);
  expect([last().tools, last().body.model]).toEqual([['Read'], 'test']);
  expect(last().raw).toContain('Only read.');
  const full = await box.prompt('/status', ['--resume', idOf(first)]);
  expect(full.json.result).toContain('Mode: auto');

  await using zed = await editor(box);
  const load = { sessionId: id, cwd: box.cwd, mcpServers: [] };
  const { modes } = await zed.agent.request('session/load', load);
  expect(modes.currentModeId).toBe('plan');
});

test('a tightened bot applies in mid-turn, and a removed one stops its chat', async () => {
  const held = Promise.withResolvers();
  using box = machine({
    script: (_, at) => (at === 0 ? held.promise : 'Done.'),
  });
  await using server = await serve(box, ['--permission-mode', 'full']);
  const { id } = await server.api('POST', '/api/bots', { name: 'Any' });
  const path = await start(server, id);
  const turn = say(server, path, 'Write');
  await until(() => box.server.requests.length === 1);
  await server.api('PUT', `/api/bots/${id}`, READER);
  held.resolve(write);
  await turn;
  expect(await box.exists('a.txt')).toBe(false);
  expect(box.server.requests[1].tools).toEqual(['Read']);

  expect((await server.api('DELETE', `/api/bots/${id}`)).chats).toEqual([
    'Write',
  ]);
  await expect(say(server, path, 'Again')).rejects.toThrow('409');
  await server.stop();
  const { json } = await box.prompt('Again', ['-c']);
  expect(json.error).toContain('has been removed');
  expect(box.server.requests).toHaveLength(2);
});

test("a corrected key reaches its chat, and a removed provider's name means no preset", async () => {
  using gateway = startModelServer(({ headers }) =>
    headers.authorization === 'Bearer right' ? 'Hello.' : { status: 401 },
  );
  using vendor = startModelServer([]);
  using box = machine({
    env: { OPENAI_BASE_URL: vendor.url, OPENAI_API_KEY: 'k' },
  });
  await using server = await serve(box);
  const { api } = server;
  await api('POST', '/api/providers', {
    name: 'openai',
    address: gateway.url,
    model: 'm',
    apiKey: 'wrong',
  });
  const bot = await api('POST', '/api/bots', {
    name: 'B',
    provider: 'openai',
    model: 'm',
  });
  const path = await start(server, bot.id);
  expect((await say(server, path, 'Hi')).result.stopReason).toBe('error');
  await api('PATCH', '/api/providers/openai', { apiKey: 'right' });
  expect((await say(server, path, 'Hi')).result.text).toBe('Hello.');

  expect(await api('GET', '/api/providers/openai/uses')).toMatchObject({
    bots: ['minicode', 'B'],
    chats: ['Hi'],
  });
  await api('PATCH', '/api/providers/openai', { address: vendor.url });
  await expect(say(server, path, 'Hi')).rejects.toThrow('no longer configured');
  await api('DELETE', '/api/providers/openai');
  await api('PUT', `/api/bots/${bot.id}`, { ...bot, name: 'Renamed' });
  await expect(start(server, bot.id)).rejects.toThrow('has been removed');
  await expect(say(server, path, 'Hi')).rejects.toThrow('no longer configured');
  expect(vendor.requests).toEqual([]);
});

test('a chat whose folder is gone can be read, and goes on where it is told to', async () => {
  using box = machine({ script: () => 'Seen.' });
  const [cwd, other] = [tempDir({ 'a.txt': 'a' }), tempDir()];
  await using server = await serve(box);
  const { path } = await readerChat(server, { cwd });
  rmSync(cwd, { recursive: true });
  const { messages, blocker } = await server.api('GET', path);
  expect([JSON.stringify(messages), blocker.kind]).toEqual([
    expect.stringContaining('Seen.'),
    'folder',
  ]);
  const { id } = await server.api('POST', `${path}/replacement`, {
    choice: other,
  });
  await say(server, `/api/sessions/${id}`, 'More');
  const { raw, tools } = box.server.requests.at(-1);
  expect(raw).toMatch(/Seen\..*has moved/);
  expect(tools).toEqual(['Read']);
});

test("a bot's folder may start with ~, and may move", async () => {
  using box = machine({ script: () => 'Seen.' });
  await Bun.write(join(box.home, 'old/a.txt'), 'a');
  await using first = await serve(box);
  const { bot, path } = await readerChat(first, { cwd: '~/old' });
  await first.stop();
  renameSync(join(box.home, 'old'), join(box.home, 'new'));
  await using second = await serve(box);
  await second.api('PUT', `/api/bots/${bot.id}`, { ...bot, cwd: '~/new' });
  expect((await say(second, path, 'More')).result.text).toBe('Seen.');
});

test('a session that was stored with no identity keeps its bot and its server', async () => {
  using box = machine({ script: () => 'Seen.' });
  using cloud = startModelServer([]);
  await using first = await serve(box);
  const { path } = await readerChat(first);
  await first.stop();
  for (const file of new Bun.Glob('**/*.jsonl').scanSync({
    cwd: box.data,
    absolute: true,
  }))
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(/.*"lasting":true.*\n/g, ''),
    );

  await using elsewhere = await serve(box, [], {
    env: { MINICODE_BASE_URL: cloud.url },
  });
  expect((await elsewhere.api('GET', path)).blocker.kind).toBe('provider');
  await elsewhere.stop();
  await using second = await serve(box);
  await say(second, path, 'More');
  expect(box.server.requests.at(-1).tools).toEqual(['Read']);
});

test('a request with the same Idempotency-Key is carried out once', async () => {
  using box = machine({ script: ['One.'] });
  await using server = await serve(box);
  const send = () =>
    server.request('POST', '/api/sessions', {}, { 'idempotency-key': 'k' });
  await Promise.all([send(), send()]);
  await send();
  expect(await server.api('GET', '/api/sessions')).toHaveLength(1);
});

test('a session keeps its --deny wherever it is opened, until --allow lifts it', async () => {
  const read = call('Read', { file_path: 'pay.txt' });
  using box = machine({
    files: { 'pay.txt': 'SALARY' },
    script: (_, at) => (at % 2 ? 'Done.' : read),
  });
  const leaked = () => box.server.requests.at(-1).raw.includes('SALARY');
  const rule = 'Read(pay.txt)';
  const { json } = await box.prompt('Look', ['--deny', rule]);
  const again = await box.prompt('Again', ['-c', '--deny', 'Bash']);
  expect([again.json.denied.length, leaked()]).toEqual([1, false]);
  expect(again.stderr).toContain(`Still denied, as before: ${rule}.`);

  await using server = await serve(box, ['--allow', rule]);
  await say(server, `/api/sessions/${json.session_id}`, 'In the page');
  await server.stop();
  expect(leaked()).toBe(false);

  await box.prompt('Now you may', ['-c', '--allow', rule]);
  expect(leaked()).toBe(true);
  expect(box.server.requests.at(-1).tools).not.toContain('Bash');
  expect((await box.prompt('Still', ['-c'])).json.denied).toEqual([]);
});

test('a session keeps its --agent, and has no tools once that is gone', async () => {
  using box = machine({ script: () => 'Done.' });
  const last = () => box.server.requests.at(-1);
  const file = join(box.data, 'agents/judge.md');
  await Bun.write(file, '---\ntools: Read\n---\nYou judge.');
  const { json } = await box.prompt('Look', ['--agent', 'judge']);
  await using server = await serve(box);
  await say(server, `/api/sessions/${json.session_id}`, 'In the page');
  await server.stop();
  expect(last().tools).toEqual(['Read']);
  expect(last().system).toStartWith('You judge.');

  rmSync(file);
  const { stderr } = await box.prompt('Again', ['-c']);
  expect(stderr).toContain('its agent judge is gone');
  expect(last().tools).toEqual([]);
  await box.prompt('As another', ['-c', '--agent', 'general']);
  expect(last().tools).toContain('Write');
});

test("a run keeps the rules and folders of its flags, and of each resume's", async () => {
  const other = tempDir();
  const made = join(other, 'made.txt');
  const step = (tool, args) => ({
    type: 'tool',
    tool,
    args,
    continue_on_error: true,
  });
  const writing = (file_path) => step('Write', { file_path, content: 'x' });
  const pause = { type: 'pause', message: 'Go?' };
  const work = ['allowed', 'denied', 'later', made].map(writing);
  const text = JSON.stringify({ steps: [pause, pause, ...work] });
  for (const place of ['script', 'page']) {
    using box = machine({ files: { 'w.yaml': text } });
    const run = (...args) => box.run(['workflow', ...args]);
    const flags = ['--allow', 'Write', '--deny', 'Edit(denied)'];
    const more = ['--permission-mode', 'ask', '--add-dir', other];
    expect((await run('run', 'w.yaml', ...flags, ...more)).code).toBe(4);
    const second = await run('resume', '--deny', 'Edit(later)');
    expect(second.stderr).toContain('the run keeps --allow Write, --add-dir');
    if (place === 'script') expect((await run('resume')).code).toBe(0);
    else {
      await using server = await serve(box);
      const latest = async () =>
        (await server.api('GET', '/api/workflow-runs'))[0];
      const { runId, flags: kept } = await latest();
      expect(kept).toContain('--deny Edit(later)');
      await server.api('POST', `/api/workflow-runs/${runId}/resume`);
      await until(async () => (await latest()).status === 'succeeded');
    }
    const exist = ['allowed', 'denied', 'later'].map(box.exists);
    expect(await Promise.all(exist)).toEqual([true, false, false]);
    expect(readFileSync(made, 'utf8')).toBe('x');
    rmSync(made);
  }
});

test('a run that waited for approval is not approved by resuming it from a script', async () => {
  const text =
    'steps: [{ id: make, type: tool, tool: Write, args: { file_path: a.txt, content: x } }]';
  using box = machine({ files: { '.minicode/workflows/w.yaml': text } });
  await using server = await serve(box);
  const { runId } = await server.api('POST', '/api/workflows/w/runs');
  await until(
    async () => (await server.api('GET', '/api/requests')).length > 0,
  );
  await server.stop();
  const { code, stderr } = await box.run(['workflow', 'resume']);
  expect([code, await box.exists('a.txt')]).toEqual([1, false]);
  expect(stderr).toContain('run again: make');
  const chosen = await box.run([
    'workflow',
    'resume',
    runId,
    '--permission-mode',
    'auto',
  ]);
  expect([chosen.code, await box.exists('a.txt')]).toEqual([0, true]);
});

test.skipIf(process.platform === 'win32')(
  'in a terminal, /resume asks before a history goes to another server (needs a pty)',
  async () => {
    using box = machine({ script: ['Seen.'] });
    using cloud = startModelServer(['From the cloud.']);
    const { json } = await box.prompt('A secret');
    await using tty = terminal(box, [`/resume ${json.session_id}`], {
      env: { MINICODE_BASE_URL: cloud.url },
    });
    await tty.waitFor('Resumed');
    tty.type('More\r');
    await tty.waitFor('Go on with another in its place?');
    expect(cloud.requests).toEqual([]);
    tty.type('\x1b[B');
    await tty.waitFor('❯ 2.');
    // A dialog takes no answer in its first moments.
    await until(() => {
      tty.type('\r');
      return tty.text().includes('From the cloud.');
    });
  },
);

test('Unlock starts the MCP server of an open chat, whose key was sealed', async () => {
  const env = { TOKEN: sealKey('a-long-enough-token', 'open sesame') };
  const mcpServers = {
    one: { command: 'sh', args: ['-c', 'touch started'], env },
  };
  using box = machine({ script: () => 'Done.', config: { mcpServers } });
  await using server = await serve(box);
  const path = await start(server);
  await say(server, path, 'Hi');
  expect(await server.api('GET', '/api/unlock')).toEqual({ locked: true });
  expect(await box.exists('started')).toBe(false);
  await server.api('POST', '/api/unlock', { passphrase: 'open sesame' });
  await say(server, path, 'Again');
  await until(() => box.exists('started'));
});
