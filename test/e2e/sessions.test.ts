import { expect, setDefaultTimeout, test } from 'bun:test';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { call, executable, machine, until } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

setDefaultTimeout(60_000);

const FULL = ['--permission-mode', 'full'];
const UNSHARE = ['--user', '--map-root-user', '--mount'];
const canMount =
  Bun.which('unshare') &&
  Bun.spawnSync(['unshare', ...UNSHARE, 'mount', '-t', 'tmpfs', 'x', tempDir()])
    .success;

const lastSent = (box) => box.server.requests.at(-1).raw;
const logsIn = (data) => [
  ...new Bun.Glob('**/*.jsonl').scanSync({ cwd: data, absolute: true }),
];

test('continue, resume, fork and named sessions', async () => {
  using box = machine({ script: () => 'ok' });
  const first = await box.prompt('ALPHA', ['-c']);
  expect(first.stderr).toContain('no session to continue');
  const id = first.json.session_id;
  await box.prompt('BETA', ['--session', 'b']);
  const fork = await box.prompt('GAMMA', ['--fork', id]);
  expect(fork.json.session_id).not.toBe(id);
  expect(lastSent(box)).toContain('ALPHA');
  const latest = await box.prompt('x', ['--resume']);
  expect(latest.json.session_id).toBe(fork.json.session_id);
  await box.prompt('x', ['--resume', id.slice(0, 5)]);
  expect(lastSent(box).match(/ALPHA|BETA|GAMMA/g)).toEqual(['ALPHA']);
  await box.prompt('x', ['--session', 'b']);
  expect(lastSent(box).match(/ALPHA|BETA|GAMMA/g)).toEqual(['BETA']);
  for (const args of [
    ['--resume', 'none'],
    ['-c', '--fork', id],
    ['-c', '--ephemeral'],
    ['--session', ' '],
  ]) {
    expect((await box.prompt('x', args)).code).toBe(2);
  }
});

test('a key is not stored, and an ephemeral run stores nothing', async () => {
  const key = 'sk-0123456789abcdefghij';
  using box = machine({ script: () => 'ok', env: { MINICODE_API_KEY: key } });
  expect((await box.prompt('x', ['--ephemeral'])).code).toBe(0);
  expect(readdirSync(box.data)).toEqual([]);
  await box.prompt(`my key is ${key}`);
  const stored = readFileSync(logsIn(box.data)[0], 'utf8');
  expect(stored).toContain('my key is');
  expect(stored).not.toContain(key);
});

test('keepSessionsDays prunes', async () => {
  using box = machine({ script: () => 'ok', config: { keepSessionsDays: 1 } });
  await box.prompt('old');
  const [old] = logsIn(box.data);
  await box.prompt('new');
  utimesSync(old, 1, 1);
  await box.prompt('newer');
  expect(logsIn(box.data)).toHaveLength(2);
  expect(logsIn(box.data)).not.toContain(old);
});

test('a second process forks; a killed call has an unknown outcome', async () => {
  using box = machine({
    script: [call('Bash', { command: 'echo > began; sleep 600' }), 'b', 'c'],
  });
  const child = box.spawn([...FULL, '--session', 'a', '-p', 'go']);
  await until(() => box.exists('began'));
  const second = await box.prompt('x', ['--session', 'a']);
  expect(second.stderr).toContain('goes on in a fork');
  child.kill('SIGKILL');
  await child.exited;
  const third = await box.prompt('x', ['--session', 'a']);
  expect(third).toMatchObject({ code: 0, stderr: '' });
  expect(box.server.requests.at(-1).lastResult).toContain('is unknown');
});

test('a session goes on from another mount point, and can be rewound', async () => {
  using box = machine({
    script: [call('Write', { file_path: 'new', content: 'x' }), 'a', 'b'],
  });
  const [one, two] = [tempDir({ 'app/main.c': 'int main;' }), tempDir()];
  const on = (stick) => ({
    cwd: join(stick, 'app'),
    env: { MINICODE_HOME: join(stick, 'data') },
  });
  const first = await box.prompt('ALPHA', FULL, on(one));
  cpSync(one, two, { recursive: true });
  const second = await box.prompt('x', ['-c'], on(two));
  expect(second.json.session_id).toBe(first.json.session_id);
  expect(lastSent(box)).toContain('working folder has moved');
  await box.prompt('/rewind 2', ['-c'], on(two));
  expect(readdirSync(join(two, 'app'))).toEqual(['main.c']);
});

test('a session goes on under other wire formats and models', async () => {
  for (const api of ['chat', 'responses']) {
    using box = machine({
      script: [
        { reasoning: 'hm', ...call('Think', { thought: 'T' }) },
        'a',
        'b',
      ],
      config: { api: 'anthropic' },
    });
    await box.prompt('ALPHA');
    await Bun.write(join(box.data, 'config.json'), JSON.stringify({ api }));
    expect((await box.prompt('x', ['-c', '--model', 'other'])).code).toBe(0);
    expect(box.server.requests.at(-1).api).toBe(api);
    expect(lastSent(box)).toContain('ALPHA');
    expect(lastSent(box)).not.toContain('signed-');
  }
});

test.skipIf(!canMount)(
  'a full disk is reported once, and caught up (needs a mount namespace)',
  async () => {
    const data = tempDir();
    using box = machine({
      env: { MINICODE_HOME: data },
      script: [
        call('Bash', { command: `cat /dev/zero > ${data}/fill` }),
        call('Think', { thought: 'long '.repeat(4000) }),
        call('Bash', { command: `rm ${data}/fill` }),
        'done',
        'again',
      ],
    });
    const run = `"$0" ${FULL.join(' ')} -c -p go`;
    const script = `mount -t tmpfs -o size=256k x ${data} && echo '{"sandbox":"off"}' > ${data}/config.json && ${run} && ${run}`;
    const { stdout, stderr } = await box.run(
      [...UNSHARE, 'sh', '-c', script, executable()],
      { executable: 'unshare' },
    );
    expect(stdout).toBe('done\nagain\n');
    expect(stderr.match(/Cannot save the session/g)).toHaveLength(1);
    expect(stderr).not.toContain('damaged');
    expect(lastSent(box)).toContain('long '.repeat(4000));
  },
);

test('an ephemeral run does not even make the data folder', async () => {
  using m = machine({ script: ['ok'] });
  const MINICODE_HOME = `${m.home}/absent`;
  await m.prompt('go', ['--ephemeral'], { env: { MINICODE_HOME } });
  expect(m.server.requests).toHaveLength(1);
  expect(existsSync(MINICODE_HOME)).toBe(false);
});
