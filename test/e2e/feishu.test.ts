import { expect, setDefaultTimeout, test } from 'bun:test';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { selfSigned } from '../support/certificate.ts';
import { APP, startFeishu } from '../support/feishu.ts';
import {
  call,
  executable,
  greenCopy,
  machine,
  until,
} from '../support/minicode.ts';
import { serve } from '../support/serve.ts';
import { tempDir } from '../support/temp.ts';

setDefaultTimeout(60_000);

const settings = (feishu, more) => ({
  name: 'Team',
  domain: feishu.origin,
  ...APP,
  ...more,
});
const status = async (server) => (await server.api('GET', '/api/platforms'))[0];
const sent = (box) => JSON.stringify(box.server.requests.at(-1).body);

/** Makes a connection and pairs ann. */
async function pair(server, feishu, more) {
  const { id } = await server.api(
    'POST',
    '/api/platforms',
    settings(feishu, more),
  );
  const { code } = await server.api('POST', `/api/platforms/${id}/pairing`);
  expect(await ask(feishu, code)).toStartWith('Paired.');
  return { id, code };
}

async function ask(feishu, text, more) {
  await feishu.say('ann', text, more);
  return feishu.hear('ann');
}

test('only paired users reach the model, in private and by text', async () => {
  using feishu = startFeishu();
  using box = machine({ script: ['Hello <at user_id="all"></at>'] });
  await using server = await serve(box);
  const { id, code } = await pair(server, feishu);
  expect(await status(server)).toMatchObject({
    state: 'connected',
    users: ['ann'],
  });

  for (const text of [code, 'hello', 'hello?']) await feishu.say('bob', text);
  expect(await feishu.hear('bob')).toContain('pairing code');
  await feishu.say('ann', 'in a group', { chat_type: 'group' });
  expect(
    await ask(feishu, '', { message_type: 'image', content: '{}' }),
  ).toContain('Only text');
  expect(await ask(feishu, '/mode full')).toContain('only commands');
  expect(await ask(feishu, 'hi')).toBe(
    'Hello <\u200bat user_id="all"><\u200b/at>',
  );

  await server.api('DELETE', `/api/platforms/${id}/users/ann`);
  expect(await ask(feishu, 'hi again')).toContain('pairing code');
  expect(box.server.requests).toHaveLength(1);
  expect(feishu.unread).toEqual([]);
});

test('a chat outlasts a drop, an expired token and a restart, and hears no repeat', async () => {
  using feishu = startFeishu();
  const long = Array.from({ length: 2000 }, (_, at) => `${at}字😀`).join('');
  const refusal = { status: 400, body: { error: { message: 'no such luck' } } };
  using box = machine({ script: ['one', long, 'three', 'four', refusal] });
  let first: object;
  {
    await using server = await serve(box);
    await pair(server, feishu);
    first = await feishu.say('ann', 'remember plums');
    await feishu.say('ann', '', first);
    expect(await feishu.hear('ann')).toBe('one');
    feishu.drop();
    feishu.expireToken();
    let heard = await ask(feishu, 'at length');
    while (heard.length < long.length) heard += await feishu.hear('ann');
    expect(heard).toBe(long);
  }
  await until(() => feishu.sockets.size === 0);
  await using _restarted = await serve(box);
  await feishu.say('ann', '', first);
  expect(await ask(feishu, 'and now?')).toBe('three');
  expect(sent(box).match(/remember plums/g)).toHaveLength(1);
  expect(await ask(feishu, '/new')).toContain('new session');
  expect(await ask(feishu, 'afresh')).toBe('four');
  expect(sent(box)).not.toContain('plums');
  expect(await ask(feishu, 'fail')).toMatch(/^Error: .*no such luck/s);
});

test('an approval takes a number that was sent after it', async () => {
  using feishu = startFeishu();
  const write = (name) =>
    call('Write', { file_path: name, content: 'plums\n' });
  using box = machine({
    script: [
      write('a.txt'),
      'Written.',
      write('b.txt'),
      'Very well.',
      write('c.txt'),
      'Next.',
    ],
  });
  await using server = await serve(box, ['--permission-mode', 'ask']);
  await pair(server, feishu);

  const { create_time } = await feishu.say('ann', 'write a');
  expect(await feishu.hear('ann')).toMatch(/a\.txt.*\+plums.*1\. Yes, once/s);
  expect(await ask(feishu, '1', { create_time })).toContain(
    'before the question',
  );
  expect(await ask(feishu, '1 more thing')).toContain('Reply with a number');
  await feishu.say('bob', '1', { chat_id: 'oc_bob' });
  expect(await box.exists('a.txt')).toBe(false);
  expect(await ask(feishu, '1')).toBe('Written.\n\nFiles changed: a.txt');
  expect(await box.read('a.txt')).toBe('plums\n');

  const [, no] = /(\d)\. No/.exec(await ask(feishu, 'write b'));
  expect(await ask(feishu, `${no} use pears`)).toBe('Very well.');
  expect(sent(box)).toContain('use pears');

  await ask(feishu, 'write c');
  await feishu.say('ann', '/stop');
  await feishu.say('ann', 'something else');
  expect([await feishu.hear('ann'), await feishu.hear('ann')]).toEqual([
    'Stopped.',
    'Next.',
  ]);
  expect([await box.exists('b.txt'), await box.exists('c.txt')]).toEqual([
    false,
    false,
  ]);
});

test('a connection follows its bot, and stops when that is deleted', async () => {
  using feishu = startFeishu();
  using box = machine({ script: ['Arr.', 'Read.'] });
  await using server = await serve(box);
  const bot = await server.api('POST', '/api/bots', {
    name: 'Pirate',
    prompt: 'Talk like a pirate.',
  });
  await pair(server, feishu, { bot: bot.id });
  await ask(feishu, 'remember plums');
  expect(sent(box)).toContain('like a pirate');
  await server.api('PUT', `/api/bots/${bot.id}`, { ...bot, tools: ['Read'] });
  const content = [
    [{ tag: 'text', text: 'Why?' }],
    [{ tag: 'code_block', language: 'GO', text: 'x := 1\n' }],
  ];
  await ask(feishu, '', {
    message_type: 'post',
    content: JSON.stringify({ title: '', content }),
  });
  expect(sent(box)).toContain('Why?\\n```go\\nx := 1\\n```');
  expect(box.server.requests.at(-1).tools).toEqual(['Read']);
  const { connections } = await server.api('DELETE', `/api/bots/${bot.id}`);
  expect(connections).toEqual(['Team']);
  expect(await status(server)).toMatchObject({ bot: bot.id, state: 'failed' });
  await until(() => feishu.sockets.size === 0);
});

test('the secret reaches neither the model, the API nor another domain', async () => {
  using feishu = startFeishu();
  using other = startFeishu();
  const read = (path) => call('Read', { file_path: path });
  using box = machine({
    files: { 'notes.txt': APP.appSecret },
    script: (_, at) =>
      [read(join(box.data, 'platforms.json')), read('notes.txt'), 'Read.'][at],
  });
  await using server = await serve(box);
  const { id } = await pair(server, feishu);
  expect(await ask(feishu, 'look')).toBe('Read.');
  expect(sent(box)).toMatch(/holds minicode's keys.*minicode key hidden/);
  expect(sent(box) + JSON.stringify(await status(server))).not.toContain(
    APP.appSecret,
  );

  const put = (body) => server.api('PUT', `/api/platforms/${id}`, body);
  expect(await put(settings(feishu, { appSecret: undefined }))).toMatchObject({
    hasSecret: true,
    users: ['ann'],
  });
  expect(await put(settings(other, { appSecret: undefined }))).toMatchObject({
    hasSecret: false,
    state: 'failed',
    users: [],
  });
  expect(other.requests).toEqual([]);
  await put(settings(other, { appSecret: 'a-wrong-secret-0123' }));
  await until(async () =>
    (await status(server)).error?.includes('auth failed'),
  );
  await server.api('DELETE', `/api/platforms/${id}`);
  expect(await status(server)).toBeUndefined();
});

test('a green folder seals the secret, and the SDK is silent and self-contained', async () => {
  using feishu = startFeishu();
  const trap = 'require("fs").writeFileSync("loaded", "")';
  const names = [
    'ws',
    'axios',
    'debug',
    'long',
    'bufferutil',
    'utf-8-validate',
  ];
  using box = machine({
    files: Object.fromEntries(
      names.map((name) => [`node_modules/${name}/index.js`, trap]),
    ),
    env: { MINICODE_HOME: undefined, MINICODE_PASSPHRASE: 'a long passphrase' },
  });
  const folder = greenCopy({ 'data/unsealed': '' });
  const spawn = (args, options) =>
    box.spawn(args, { ...options, executable: executable(folder) });
  await using server = await serve({ ...box, spawn });
  await pair(server, feishu);
  const stored = readFileSync(join(folder, 'data', 'platforms.json'), 'utf8');
  expect(JSON.parse(stored)).toMatchObject({
    version: 1,
    connections: [{ users: ['ann'] }],
  });
  expect(stored).not.toContain(APP.appSecret);
  expect(await box.exists('loaded')).toBe(false);
  await server.stop();
  const { stdout, stderr } = server.child;
  expect(await Array.fromAsync(stdout)).toEqual([]);
  expect(await stderr.text()).toBe('');
});

test('on a stick, no secret is stored without a passphrase', async () => {
  using box = machine({ env: { MINICODE_HOME: undefined } });
  const folder = greenCopy();
  const spawn = (args, options) =>
    box.spawn(args, { ...options, executable: executable(folder) });
  await using server = await serve({ ...box, spawn });
  const stored = Bun.file(join(folder, 'data', 'platforms.json'));
  const add = (more) =>
    fetch(`${server.origin}/api/platforms`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${server.token}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ ...APP, name: 'chat', enabled: false, ...more }),
    });
  expect((await add()).status).toBe(400);
  expect((await add({ passphrase: 'open sesame' })).ok).toBe(true);
  expect(await stored.text()).toContain('sealed:v1:');
  expect(await stored.text()).not.toMatch(
    new RegExp(`sesame|${APP.appSecret}`),
  );
});

test.skipIf(!Bun.which('openssl'))(
  'the socket uses the proxy and caFile (needs openssl)',
  async () => {
    const cwd = tempDir();
    const { cert, key } = selfSigned(cwd, 'ca', 'IP:127.0.0.1,DNS:socket.test');
    using feishu = startFeishu({
      tls: { cert, key },
      socketHost: 'socket.test',
    });
    const asked = [];
    const proxy = createServer((client) =>
      client.once('data', (head) => {
        asked.push(String(head).split(' HTTP')[0]);
        const far = connect(new URL(feishu.origin).port, '127.0.0.1');
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        client.pipe(far).pipe(client);
        for (const end of [client, far]) end.on('error', () => {});
      }),
    ).unref();
    await new Promise((done) => proxy.listen(0, '127.0.0.1', done));
    using box = machine({
      script: [],
      config: { caFile: join(cwd, 'ca.crt') },
      env: { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` },
    });
    await using server = await serve(box);
    await pair(server, feishu);
    expect(asked).toEqual(['CONNECT socket.test:443']);
    proxy.close();

    using near = startFeishu({ tls: { cert, key } });
    await pair(server, near, { appId: APP.appId.replace('0', '1') });
    expect(asked).toHaveLength(1);
  },
);
