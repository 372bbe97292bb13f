import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { canIsolate, withLoopbackOnly } from '../../scripts/bench/loopback.ts';
import { sealKey } from '../../src/services/config/seal.ts';
import {
  call,
  executable,
  finished,
  greenCopy,
  machine,
  until,
} from '../support/minicode.ts';
import { isRunning, pidIn } from '../support/process.ts';
import { readUntil, serve } from '../support/serve.ts';
import { tempDir } from '../support/temp.ts';

const KEY = 'sk-a-key-of-some-length';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const write = call('Write', { file_path: 'a.txt', content: 'one\n' });

async function open({ api }, body = {}) {
  return `/api/sessions/${(await api('POST', '/api/sessions', body)).id}`;
}

async function prompt({ api, request }, path, body, last = 'turn_end') {
  const stream = await request('GET', `${path}/events`);
  await api('POST', `${path}/prompts`, body);
  return readUntil(stream, last);
}

test('it lets in only its user', async () => {
  using box = machine();
  await using server = await serve(box);
  const { request, origin, token } = server;
  const status = async (headers, path = '/api/sessions') => {
    const response = await request('GET', path, undefined, headers);
    expect(response.headers.get('content-security-policy')).toContain(
      "default-src 'none'",
    );
    expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    return response.status;
  };
  expect(await status({})).toBe(200);
  expect(await status({ origin })).toBe(200);
  expect(await status({ authorization: '' }, '/')).toBe(200);
  for (const path of [
    '/api/openapi.json',
    '/api/none',
    `/api/sessions?token=${token}`,
  ])
    expect(await status({ authorization: '' }, path)).toBe(401);
  expect(await status({ authorization: `Bearer ${token}0` })).toBe(401);
  for (const other of ['http://other.example', 'null', 'http://127.0.0.1:1'])
    expect(await status({ origin: other })).toBe(403);
  expect(await status({ host: 'other.example' })).toBe(403);
  expect(await status({ host: 'other.example' }, '/')).toBe(403);
});

test('bad requests get clear errors', async () => {
  using box = machine();
  await using server = await serve(box);
  for (const [error, ...request] of [
    ['400: No model is configured', 'POST', '/api/sessions'],
    ['404: There is no bot', 'POST', '/api/sessions', { bot: 'none' }],
    ['404: There is no session', 'GET', '/api/sessions/..%2Fnone'],
    ['400: The path', 'GET', '/api/sessions/%zz'],
    ['405', 'PUT', '/api/sessions'],
    ['400: name', 'POST', '/api/bots', { name: ' ' }],
    ['"tool"', 'POST', '/api/bots', { name: 'a', tool: [] }],
    [
      '400: There is no folder',
      'POST',
      '/api/bots',
      { name: 'a', cwd: 'none' },
    ],
    ['400: The default bot', 'DELETE', '/api/bots/default'],
    ['413', 'POST', '/api/bots', { name: 'x'.repeat(2 ** 21) }],
  ]) {
    const { message } = await server.api(...request).catch((fault) => fault);
    expect(message).toContain(error);
  }
  const { port } = new URL(server.origin);
  const second = await box.run(['serve', '--port', port]);
  expect(second).toMatchObject({ code: 2, stdout: '' });
  expect(second.stderr).toContain(`Port ${port} of 127.0.0.1 is in use`);
});

test.skipIf(!canIsolate())(
  'it listens on 127.0.0.1:7860 alone (needs unshare and ip)',
  async () => {
    using box = machine();
    const script = `"$0" serve > out & until [ -s out ]; do sleep 0.05; done
    cat /proc/net/tcp /proc/net/tcp6; kill $!; wait $!`;
    const argv = withLoopbackOnly(['sh', '-c', script, executable()]);
    const { cwd, env } = box;
    const done = await finished(Bun.spawn(argv, { cwd, env, stderr: 'pipe' }));
    expect(done).toMatchObject({ code: 0, stderr: '' });
    expect(done.stdout.match(/(?<=\d: )\w+:\w+/g)).toEqual(['0100007F:1EB4']);
    expect(await box.read('out')).toMatch(
      /^http:\/\/127\.0\.0\.1:7860\/\?token=\w{48}\n$/,
    );
  },
);

test('an approval outlives a drop, and the edit can be undone', async () => {
  using box = machine({ script: [write, 'Done.'] });
  await using server = await serve(box);
  const { api, request } = server;
  const path = await open(server);
  const asked = (await prompt(server, path, { text: 'Write' }, 'request')).at(
    -1,
  );
  const { cursor } = asked;
  expect(await api('GET', path)).toMatchObject({
    busy: true,
    mode: 'ask',
    title: 'Write',
    requests: [asked.request],
    cursor,
  });
  expect(await api('GET', '/api/requests')).toMatchObject([asked.request]);
  expect(await box.exists('a.txt')).toBe(false);

  const answer = (choice) =>
    request('POST', `${path}/requests/${asked.request.id}`, { choice });
  const yes = asked.request.choices[0].id;
  expect((await answer('maybe')).status).toBe(400);
  expect((await answer(yes)).status).toBe(200);
  expect((await answer(yes)).status).toBe(404);
  await until(async () => !(await api('GET', path)).busy);
  const headers = { 'last-event-id': String(cursor) };
  const rest = await readUntil(
    await request('GET', `${path}/events?after=1`, undefined, headers),
    'turn_end',
  );
  expect(rest.map((one) => one.cursor)).toEqual(
    rest.map((_, n) => cursor + n + 1),
  );
  expect(rest.at(-1).result.text).toBe('Done.');
  expect(await box.read('a.txt')).toBe('one\n');

  await api('POST', `${path}/prompts`, { text: '/undo' });
  expect(await box.exists('a.txt')).toBe(false);
  const { outcome } = await api('POST', `${path}/prompts`, { text: '/clear' });
  expect(
    (await api('GET', `/api/sessions/${outcome.sessionId}`)).messages,
  ).toEqual([]);
});

test('a client that joins in mid-reply has it all, and can stop it', async () => {
  const pieces = ['Half ', 'a reply'].map(
    (content) =>
      `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`,
  );
  const endless = new ReadableStream({
    start: (out) => out.enqueue(pieces.join('')),
  });
  const headers = { 'content-type': 'text/event-stream' };
  using box = machine({ script: [new Response(endless, { headers })] });
  await using server = await serve(box);
  const path = await open(server);
  const turn = prompt(server, path, { text: 'Talk' });
  await until(async () => {
    const { events } = await server.api('GET', path);
    return events.at(-1)?.delta?.text === 'Half a reply';
  });
  await server.api('POST', `${path}/interrupt`);
  expect((await turn).at(-1).result.stopReason).toBe('interrupted');
});

test('attachments join the prompt', async () => {
  using box = machine({ script: ['Seen.'] });
  await using server = await serve(box);
  const path = await open(server);
  const file = (name, data) => ({ name, mediaType: '', data });
  const utf16 = Buffer.from('\uFEFF你好, notes', 'utf16le').toString('base64');
  for (const bad of [file('bad.png', 'AAAA'), file('a.bin', 'AAECAwAAAAA=')]) {
    const body = { text: 'Look', attachments: [bad] };
    const { message } = await server
      .api('POST', `${path}/prompts`, body)
      .catch((fault) => fault);
    expect(message).toContain(`400: Cannot attach ${bad.name}`);
  }
  const attachments = [file('notes.txt', utf16), file('DOT.PNG', PIXEL)];
  await prompt(server, path, { text: '', attachments });
  expect(box.server.requests[0].raw).toContain('你好, notes');
  expect(box.server.requests[0].raw).toContain('data:image/png;base64,');
});

test('a bot shapes its sessions, after a restart too', async () => {
  using box = machine({
    script: [call('Read', { file_path: 'b.txt' }), 'Read.', 'Again.'],
  });
  const cwd = tempDir({ 'b.txt': 'elsewhere' });
  const args = ['--tools', 'Read,Grep'];
  await using first = await serve(box, args);
  const bot = await first.api('POST', '/api/bots', {
    name: 'Reader',
    prompt: 'Speak like a sailor.',
    model: 'small',
    tools: ['Read', 'Bash'],
    cwd,
  });
  const path = await open(first, { bot: bot.id });
  await prompt(first, path, { text: 'Read' });
  await first.api('PATCH', path, { title: 'Sea' });
  expect(await first.stop()).toBe(0);
  expect(await Bun.file(join(box.data, 'bots.json')).json()).toMatchObject({
    version: 1,
  });

  await using second = await serve(box, args);
  expect(await second.api('GET', '/api/sessions')).toMatchObject([
    { bot: bot.id, title: 'Sea', busy: false },
  ]);
  await prompt(second, path, { text: 'More' });
  const { raw, tools, body } = box.server.requests.at(-1);
  expect(raw).toContain('Speak like a sailor.');
  expect(raw).toContain('elsewhere');
  expect([tools, body.model]).toEqual([['Read'], 'small']);
  await second.api('DELETE', path);
  expect(await second.api('GET', '/api/sessions')).toEqual([]);
});

test('neither a key nor the token reaches a client, a command or the model', async () => {
  using box = machine({
    script: [call('Bash', { command: 'env; cat leak' }), 'Done.'],
    config: { apiKey: sealKey(KEY, 'open sesame') },
  });
  const env = { MINICODE_PASSPHRASE: 'wrong' };
  const locked = await box.run(['serve', '--port', '0'], { env });
  expect([locked.code, locked.stderr]).toEqual([
    2,
    expect.stringContaining('does not open'),
  ]);
  await using server = await serve(box, ['--permission-mode', 'full']);
  await server.api('POST', '/api/unlock', { passphrase: 'open sesame' });
  await Bun.write(join(box.cwd, 'leak'), `found ${KEY} ${server.token}`);
  const path = await open(server);
  const events = await prompt(server, path, { text: 'Look' });
  const { raw, headers } = box.server.requests.at(-1);
  expect(headers.authorization).toBe(`Bearer ${KEY}`);
  const all = JSON.stringify([events, await server.api('GET', path), raw]);
  expect(all).toContain('found ');
  expect(all).not.toContain(KEY);
  expect(all).not.toContain(server.token);
});

test('a policy holds', async () => {
  using box = machine({ script: [] });
  const folder = greenCopy({ 'policy.json': '{"modes":["ask","plan"]}' });
  const options = { executable: executable(folder) };
  const args = ['serve', '--port', '0', '--permission-mode', 'full'];
  expect((await box.run(args, options)).code).toBe(2);
  await using server = await serve(box, [], options);
  const path = await open(server);
  expect((await server.request('PATCH', path, { mode: 'full' })).status).toBe(
    400,
  );
  await server.api('PATCH', path, { mode: 'plan' });
  expect((await server.api('GET', path)).mode).toBe('plan');
});

test('the demo needs no model', async () => {
  using box = machine();
  await using server = await serve(box, [
    '--demo',
    '--permission-mode',
    'full',
  ]);
  const events = await prompt(server, await open(server), { text: 'Fix it' });
  expect(events.at(-1).result.stopReason).toBe('end_turn');
  expect(events.some(({ message }) => message?.view?.kind === 'diff')).toBe(
    true,
  );
});

test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGTERM'])(
  '%s ends the server and its commands (needs signals)',
  async (signal) => {
    const command = 'echo $$ > pid; sleep 600';
    using box = machine({ script: [call('Bash', { command })] });
    await using server = await serve(box, ['--permission-mode', 'full']);
    await prompt(server, await open(server), { text: 'Go' }, 'tool');
    const pid = await pidIn(box.cwd);
    expect(isRunning(pid)).toBe(true);
    server.child.kill(signal);
    expect(await server.child.exited).toBe(0);
    expect(await server.child.stderr.text()).toBe('');
    const listed = await box.run(['sessions', 'list', '--json']);
    expect(listed.stdout).toContain('"Go"');
    expect(isRunning(pid)).toBe(false);
  },
);

test('the OpenAPI document describes what the server answers', async () => {
  using box = machine({ script: [write] });
  await using server = await serve(box);
  const { openapi, paths } = await server.api('GET', '/api/openapi.json');
  expect(openapi).toBe('3.1.0');
  const ids = Object.values(paths)
    .flatMap(Object.values)
    .map(({ operationId }) => operationId);
  expect(ids).toEqual([...new Set(ids)]);
  const path = await open(server);
  await prompt(server, path, { text: 'Write' }, 'request');
  const { fromJSONSchema } = await import('zod');
  for (const name of [
    'sessions',
    'sessions/{id}',
    'requests',
    'bots',
    'tools',
  ]) {
    const { content } = paths[`/api/${name}`].get.responses[200];
    const answer = await server.api(
      'GET',
      name.includes('{') ? path : `/api/${name}`,
    );
    const schema = fromJSONSchema(content['application/json'].schema);
    expect(schema.safeParse(answer).error).toBeUndefined();
  }
});

test.skipIf(!canIsolate())(
  'another address takes --host, and gets a warning (needs unshare and ip)',
  async () => {
    using box = machine();
    const script = `"$0" serve --host 0.0.0.0 > out & until [ -s out ]; do sleep 0.05; done
    cat /proc/net/tcp; kill $!; wait $!`;
    const argv = withLoopbackOnly(['sh', '-c', script, executable()]);
    const { cwd, env } = box;
    const done = await finished(Bun.spawn(argv, { cwd, env, stderr: 'pipe' }));
    expect(done.stdout).toContain('00000000:1EB4');
    expect(done.stderr).toContain('nothing is encrypted');
  },
);
