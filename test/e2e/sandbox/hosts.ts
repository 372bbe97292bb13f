// Run by ../sandbox-hosts.test.ts, in a network where these names and addresses are local.
import { describe, expect, test } from 'bun:test';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { selfSigned } from '../../support/certificate.ts';
import { executable } from '../../support/minicode.ts';
import { driven, MACHINES, service } from '../../support/sandbox.ts';
import { tempDir } from '../../support/temp.ts';

const everywhere = { hostname: '0.0.0.0', port: 0 };
const GET = 'curl -sSf';

describe.each([MACHINES[0], MACHINES.at(-1)])('$name', (setup) => {
  test('only allowed hosts are reached, and any other is named at once', async () => {
    using web = service(everywhere);
    await using m = driven({
      ...setup,
      args: [
        '--allow-host',
        'Public.test',
        '--allow-host',
        '*.wild.test',
        '--deny',
        'WebFetch(domain:b.wild.test)',
      ],
    });
    const get = (host, options = '') =>
      m.bash(`${GET} ${options} http://${host}:${web.port}`);
    expect(await get('other.test')).toContain('--allow-host other.test');
    expect(await get('other.test', '--proxytunnel')).toContain(
      '--allow-host other.test',
    );
    expect(await get('203.0.113.5')).toContain('--allow-host 203.0.113.5');
    expect(await get('b.wild.test')).toContain('deny rule');
    expect(await get('public.test', "--noproxy '*'")).toContain(
      'no direct network',
    );
    expect(web.seen).toEqual([]);
    expect(await get('public.test', '-d a=1')).toBe('reached');
    expect(await get('a.wild.test', '--proxytunnel')).toBe('reached');
  });

  test('an allowed name leads to no private address that was not allowed', async () => {
    using web = service(everywhere);
    const get = (m, host) => m.bash(`${GET} http://${host}:${web.port}`);
    await using open = driven({ ...setup, sandbox: { allowHosts: ['*'] } });
    expect(await get(open, 'mirror.test')).toContain('--allow-host 10.1.2.3');
    expect(await get(open, 'rebound.test')).toContain(
      `--allow-port ${web.port}`,
    );
    for (const host of ['10.1.2.3', '0x0a010203', '[::ffff:10.1.2.3]'])
      expect(await get(open, host)).toContain('403');
    expect(web.seen).toEqual([]);
    await using company = driven({
      ...setup,
      sandbox: { allowHosts: ['mirror.test', '10.0.0.0/8'] },
    });
    expect(await get(company, 'mirror.test')).toBe('reached');
  });
});

test("commands go through the user's proxy, trust caFile, and never see the proxy's password", async () => {
  const folder = tempDir();
  using web = service({
    ...everywhere,
    tls: selfSigned(folder, 'site', 'DNS:public.test'),
  });
  const heads = [];
  const proxy = createServer((client) => {
    client.once('data', (bytes) => {
      heads.push(String(bytes));
      if (!heads.at(-1).startsWith('CONNECT'))
        return client.end('HTTP/1.1 200 OK\r\n\r\nproxied');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(connect(web.port, '127.0.0.1')).pipe(client);
    });
  }).listen(0, '127.0.0.1');
  await new Promise((resolve) => proxy.on('listening', resolve));
  const address = `http://me:hunter2@127.0.0.1:${proxy.address().port}`;
  await using m = driven({
    env: { HTTPS_PROXY: address, HTTP_PROXY: address },
    config: { caFile: join(folder, 'site.crt') },
    sandbox: { allowHosts: ['public.test'] },
  });
  expect(await m.bash(`${GET} https://public.test:${web.port}`)).toBe(
    'reached',
  );
  const two =
    'GET http://public.test/ HTTP/1.1\\r\\n\\r\\nGET http://other.test/ HTTP/1.1\\r\\n\\r\\n';
  expect(
    await m.bash(
      `exec 3<>/dev/tcp/127.0.0.1/\${http_proxy##*:}; printf '${two}' >&3; cat <&3`,
    ),
  ).toEndWith('proxied');
  expect(heads).toHaveLength(2);
  for (const head of heads)
    expect(head).toContain(`Proxy-Authorization: Basic ${btoa('me:hunter2')}`);
  expect(heads.join()).not.toContain('other.test');
  expect(await m.bash('env | rev')).not.toContain('2retnuh');
  proxy.close();
});

test("Claude Code's sandbox settings open hosts and folders once trusted, and turn nothing off", async () => {
  using web = service(everywhere);
  const sandbox = {
    enabled: false,
    excludedCommands: ['curl'],
    network: { allowedDomains: ['public.test'] },
    filesystem: { allowWrite: ['~/out'] },
  };
  const files = { '.claude/settings.json': JSON.stringify({ sandbox }) };
  const command = `${GET} http://public.test:${web.port} && touch ~/out/a`;
  await using before = driven({ files, prepare: 'mkdir ~/out' });
  expect(await before.bash(command)).toContain('--allow-host public.test');
  await using after = driven({
    files,
    prepare: `mkdir ~/out; ${executable()} trust`,
  });
  expect(await after.bash(command)).toBe('reached');
  expect(await after.bash(`${GET} http://other.test:${web.port}`)).toContain(
    '403',
  );
});
