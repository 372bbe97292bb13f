import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { Policy } from '../../src/services/config/policy.ts';
import { sealKey } from '../../src/services/config/seal.ts';
import { selfSigned } from '../support/certificate.ts';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { tempDir } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

const under = (policy) => ({
  executable: executable(
    greenCopy({
      'policy.json':
        typeof policy === 'string' ? policy : JSON.stringify(policy),
    }),
  ),
});

test('an endpoint covers what lies below it, and no look-alike', () => {
  const policy = new Policy({ endpoints: ['https://LLM.test/team/v1/'] });
  const allowed = [
    'https://llm.test:443/team/v1',
    'https://llm.test/team/v1/x',
  ];
  const refused = [
    'https://llm.test/team/v10',
    'https://llm.test/team/v1/../../x',
    'http://llm.test/team/v1',
    'https://llm.test.other.test/team/v1',
    'https://llm.test@other.test/team/v1',
  ];
  expect([...allowed, ...refused].filter((url) => policy.allows(url))).toEqual(
    allowed,
  );
});

test('no variable or flag lifts the policy', async () => {
  using other = startModelServer([]);
  using m = machine({
    script: ({ lastResult }) =>
      lastResult ? 'ok' : call('Bash', { command: 'touch a' }),
  });
  const team = under({
    endpoints: [m.server.url],
    modes: ['ask', 'plan'],
    deny: ['Bash(touch *)'],
  });

  const elsewhere = await m.prompt('go', [], {
    ...team,
    env: { MINICODE_BASE_URL: other.url },
  });
  expect([elsewhere.code, other.requests, other.otherRequests]).toEqual([
    2,
    [],
    [],
  ]);
  expect(elsewhere.json.error).toContain('policy.json');
  expect((await m.prompt('go', ['--permission-mode', 'full'], team)).code).toBe(
    2,
  );
  expect((await m.prompt('/permissions auto', [], team)).code).toBe(2);
  expect((await m.prompt('/permissions', [], team)).json.result).toContain(
    'mode: ask',
  );
  expect(
    (await m.prompt('go', ['--allow', 'Bash(touch *)'], team)).json.denied,
  ).toHaveLength(1);
  expect(await m.exists('a')).toBe(false);
});

test.each(['', '{"modes": ["ask"', '{"mode": ["ask"]}', '{"deny": "Bash"}'])(
  'the policy %j stops the program',
  async (text) => {
    using m = machine({ script: [] });
    const { code, stderr } = await m.prompt('go', [], under(text));
    expect([code, m.server.requests]).toEqual([2, []]);
    expect(stderr).toContain('policy.json');
  },
);

test('a sealed key opens with the passphrase alone, and stays hidden', async () => {
  const key = 'sk-sealed-0123456789';
  using m = machine({
    config: { apiKey: sealKey(key, 'pässphrase') },
    files: { copy: key },
    script: ({ lastResult }) =>
      lastResult ? 'Opened.' : call('Bash', { command: 'cat copy; env' }),
  });
  const withPhrase = (MINICODE_PASSPHRASE) =>
    m.prompt('go', [], { env: { MINICODE_PASSPHRASE } });
  expect((await withPhrase('')).json.error).toContain('MINICODE_PASSPHRASE');
  expect((await withPhrase('wrong')).code).toBe(2);
  expect(m.server.requests).toEqual([]);
  await withPhrase('pässphrase'.normalize('NFD'));
  expect(m.server.requests[1].headers.authorization).toBe(`Bearer ${key}`);
  expect(m.server.requests[1].lastResult).not.toMatch(/sk-sealed|PASSPHRASE/);

  await using tty = terminal(m, ['--permission-mode', 'full', 'go']);
  await tty.waitFor('Passphrase');
  tty.type('wrong\r');
  await tty.waitFor(/does not open[\s\S]*Passphrase/);
  tty.type('pässphrase\r');
  await tty.waitFor('Opened.');
});

test('with a baked server, the wizard asks only for the key, and seals it', async () => {
  using server = startModelServer(({ tools }) =>
    tools.includes('ping') ? call('ping', { word: 'hello' }) : 'Ready.',
  );
  const baked = {
    baseUrl: server.url,
    model: 'm',
    apiKey: '',
    contextWindow: 64_000,
  };
  const folder = greenCopy({ 'config.json': JSON.stringify(baked) });
  using m = machine({ env: { MINICODE_HOME: undefined } });
  await using tty = terminal(m, ['go'], { program: executable(folder) });
  for (const [question, answer] of [
    ['API key for', 'sk-personal-key'],
    ['New passphrase', 'long enough'],
    ['again', 'long enough'],
  ]) {
    await tty.waitFor(question);
    tty.type(`${answer}\r`);
  }
  await tty.waitFor(/Ready\.|Allow them/);
  tty.type('\r');
  await tty.waitFor('Ready.');
  expect(server.requests.at(-1).headers.authorization).toBe(
    'Bearer sk-personal-key',
  );
  const files = [...new Bun.Glob('data/**').scanSync(folder)];
  const stored = (
    await Promise.all(files.map((name) => Bun.file(join(folder, name)).text()))
  ).join();
  expect(stored).toContain('sealed:v1:');
  expect(stored).not.toMatch(/sk-personal|long enough/);
});

test.skipIf(!Bun.which('openssl'))(
  'a baked CA and client certificate travel with the folder (needs openssl)',
  async () => {
    const cwd = tempDir();
    const pem = (name) => selfSigned(cwd, name, 'IP:127.0.0.1');
    const [own, client] = [pem('server'), pem('client')];
    using server = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      tls: {
        ...own,
        ca: client.cert,
        requestCert: true,
        rejectUnauthorized: true,
      },
      fetch: () =>
        Response.json({
          choices: [{ message: { content: 'Mutual.' }, finish_reason: 'stop' }],
        }),
    });
    const config = {
      baseUrl: `${server.url}v1`,
      model: 'm',
      caFile: 'ca.pem',
      certFile: 'me.crt',
      keyFile: 'me.key',
    };
    const folder = greenCopy({
      'config.json': JSON.stringify(config),
      'ca.pem': own.cert,
      'me.crt': client.cert,
      'me.key': client.key,
    });
    using m = machine();
    expect(
      (await m.prompt('go', [], { executable: executable(folder) })).json
        .result,
    ).toBe('Mutual.');
    await expect(
      fetch(server.url, { tls: { ca: own.cert } }),
    ).rejects.toThrow();
  },
);
