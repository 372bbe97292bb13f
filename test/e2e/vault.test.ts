import { expect, test } from 'bun:test';
import * as crypto from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../src/platform/find-file.ts';
import {
  call,
  executable,
  greenCopy,
  machine,
  until,
} from '../support/minicode.ts';
import { canMount, onStick } from '../support/stick.ts';
import { tempDir, writeFiles } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

const PASSPHRASE = 'correct horse';
const env = { MINICODE_PASSPHRASE: PASSPHRASE };
const FULL = ['--permission-mode', 'full'];
const MARKER = 'zebrafinch';

const filesIn = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((file) => fs.statSync(file).isFile());
const rawBytes = (dir) =>
  filesIn(dir)
    .map((file) => file + fs.readFileSync(file, 'latin1'))
    .join();
const json = async (run) => JSON.parse((await run).stdout);

/** One turn that edits, runs a command with long output, and reads that back. */
function work({ messages }) {
  const last = messages.at(-1);
  if (last.role === 'user')
    return call('Bash', {
      command: `echo >> ${MARKER}.txt; yes ${MARKER} | head -9000`,
    });
  const [stored] = /\/\S+\.log/.exec(last.text ?? '') ?? [];
  return stored
    ? call('Read', { file_path: stored, limit: 1 })
    : `Saw ${last.text}`;
}
const project = { [`${MARKER}.txt`]: MARKER, '.env': `KEY=${MARKER}-key` };

/** A second reader, written from the format in the docs alone. */
function recover(dataDir, passphrase) {
  function* frames(bytes, key, context) {
    for (let at = 0; at < bytes.length; ) {
      const end = at + 20 + bytes.readUInt32BE(at + 4);
      const aes = crypto.createDecipheriv(
        'aes-256-gcm',
        key,
        bytes.subarray(at + 8, at + 20),
      );
      aes
        .setAAD(Buffer.from(context))
        .setAuthTag(bytes.subarray(end, end + 16));
      yield Buffer.concat([
        aes.update(bytes.subarray(at + 20, end)),
        aes.final(),
      ]);
      at = end + 16;
    }
  }
  const vault = join(dataDir, 'vault');
  const { salt, key } = JSON.parse(
    fs.readFileSync(join(vault, 'key.json')),
  ).passphrase;
  const cost = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 };
  const outer = crypto.scryptSync(
    passphrase,
    Buffer.from(salt, 'base64'),
    32,
    cost,
  );
  const [own] = frames(Buffer.from(key, 'base64'), outer, 'minicode vault key');
  const subkey = (name) =>
    Buffer.from(crypto.hkdfSync('sha256', own, '', `minicode ${name}`, 32));
  const nameOf = (hex) => {
    const bytes = Buffer.from(hex, 'hex');
    return crypto
      .createDecipheriv('aes-256-ctr', subkey('name'), bytes.subarray(0, 16))
      .update(bytes.subarray(16));
  };
  return filesIn(vault)
    .filter(
      (file) =>
        /[0-9a-f]{34}$/.test(file) &&
        !fs.readFileSync(file, 'latin1').match(/^[0-9a-f]{64}\n/),
    )
    .map((file) => {
      const path = file
        .slice(vault.length + 1)
        .split('/')
        .map(nameOf)
        .join('/');
      const text = [
        ...frames(fs.readFileSync(file), subkey('content'), path),
      ].join('');
      return { file, path, text };
    });
}

test.skipIf(!canMount)(
  'work on a stick leaves no marker in its bytes, and goes on elsewhere (exfat-fuse, a loop device)',
  async () => {
    const skill = tempDir({
      'SKILL.md': `---\nname: ${MARKER}\ndescription: ${MARKER}\n---\n${MARKER}`,
    });
    using box = machine({ files: project, script: work, env });
    const temp = tempDir();
    const image = join(tempDir(), 'image');
    const first = await onStick(
      box,
      `export TMPDIR=${temp}; set -e
       m ${FULL.join(' ')} -p ${MARKER}; m memory add ${MARKER}; m kb add ${MARKER}.txt
       m mcp add ${MARKER} -- ${MARKER}; m mcp remove ${MARKER}; m skills add ${skill}; m trust; echo finished`,
      { image, green: true },
    );
    expect(first).toContain(`Saw 1\t${MARKER}`);
    expect(first).toContain('finished');
    // A clear copy's path is gone once the command has ended.
    expect(first).toContain('vault:mcp.json');
    expect(first).not.toContain('minicode-vault-');
    const bytes = fs.readFileSync(image);
    for (const encoding of ['utf8', 'utf16le'])
      for (const text of [MARKER, box.cwd])
        expect(bytes.includes(Buffer.from(text, encoding))).toBe(false);
    expect(fs.readdirSync(temp)).toEqual([]);

    const second = await onStick(
      box,
      `export HOME=${tempDir()}; m sessions list; m memory list; m kb search ${MARKER}; m skills list; m undo; m audit --verify`,
      { image, green: true },
    );
    expect(
      second.split('\n').filter((line) => line.includes(MARKER)).length,
    ).toBeGreaterThan(4);
    expect(second).toMatch(/Undid.*trail is whole/s);
    expect(await box.read(`${MARKER}.txt`)).toBe(MARKER);
  },
);

test.skipIf(!canMount)(
  'a new stick with no passphrase works and keeps nothing (exfat-fuse, a loop device)',
  async () => {
    using box = machine({ files: project, script: work });
    const output = await onStick(
      box,
      `m ${FULL.join(' ')} -p go 2>&1; m memory add x; echo "exit $?"; echo "data: $(ls -A $STICK/data)."`,
      { green: true },
    );
    expect(output).toMatch(/Undo is unavailable.*Saw.*exit 2\ndata: \.\n/s);
  },
);

test('data in clear is sealed in place, opens by the format in the docs, and is unsealed whole', async () => {
  using box = machine({
    files: project,
    script: work,
    config: { systemPrompt: MARKER },
  });
  await box.prompt('go', FULL);
  await box.run(['memory', 'add', MARKER]);
  const long = `commands/${'长'.repeat(40)}.md`;
  writeFiles(box.data, { 'skills/a/uv.lock': 'pinned', [long]: '' });
  expect((await box.run(['vault', 'seal'], { env })).stderr).toContain(long);
  expect(fs.existsSync(join(box.data, 'vault'))).toBe(false);
  fs.rmSync(join(box.data, long));
  const before = await json(box.run(['sessions', 'list', '--json']));
  expect((await box.run(['vault', 'seal'])).code).toBe(2);
  expect((await box.run(['vault', 'seal'], { env })).code).toBe(0);
  expect(fs.readdirSync(box.data)).toEqual(['vault']);
  expect(rawBytes(box.data)).not.toContain(MARKER);
  expect(
    recover(box.data, PASSPHRASE).find(({ path }) => path === 'config.json')
      .text,
  ).toContain(MARKER);

  for (const wrong of [{}, { MINICODE_PASSPHRASE: 'wrong' }])
    expect((await box.prompt('go', [], { env: wrong })).code).toBe(2);
  await box.prompt('again', ['-c', ...FULL], { env });
  expect(box.server.requests.at(-1).raw).toMatch(
    new RegExp(`${MARKER}.*go".*again`),
  );

  expect((await box.run(['vault', 'unseal'], { env })).code).toBe(0);
  expect(await json(box.run(['sessions', 'list', '--json']))).toMatchObject([
    { id: before[0].id },
  ]);
  expect(fs.readFileSync(join(box.data, 'skills/a/uv.lock'), 'utf8')).toBe(
    'pinned',
  );
  await box.run(['undo']);
  await box.run(['undo']);
  expect(await box.read(`${MARKER}.txt`)).toBe(MARKER);
});

test('a new passphrase, the recovery key and the escrow key open it, sealed API keys too', async () => {
  const pem = { format: 'pem' };
  const { publicKey, privateKey } = crypto.generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { ...pem, type: 'spki' },
    privateKeyEncoding: { ...pem, type: 'pkcs8' },
  });
  using box = machine({
    script: () => 'Hello.',
    env: { MINICODE_HOME: '', MINICODE_BASE_URL: '' },
  });
  const config = JSON.stringify({
    baseUrl: box.server.url,
    apiKey: 'sk-written-by-hand',
  });
  const folder = greenCopy({
    'escrow.pub': publicKey,
    'data/config.json': config,
  });
  const run = (args, MINICODE_PASSPHRASE, MINICODE_NEW_PASSPHRASE) =>
    box.run(args, {
      executable: executable(folder),
      env: { MINICODE_PASSPHRASE, MINICODE_NEW_PASSPHRASE },
    });
  await run(['-p', 'hi'], PASSPHRASE);
  expect(fs.readFileSync(join(folder, 'data/config.json'), 'utf8')).toContain(
    'sealed:v1',
  );
  await run(['vault', 'seal'], PASSPHRASE);
  const recovery = (await run(['vault', 'recovery-key'], PASSPHRASE)).stdout;
  const data = () =>
    filesIn(join(folder, 'data'))
      .filter((file) => !file.endsWith('.json'))
      .map((file) => fs.readFileSync(file, 'hex'));
  const before = data();
  await run(['vault', 'passphrase'], PASSPHRASE, 'second passphrase');
  expect(data()).toEqual(before);
  expect((await run(['-p', 'hi'], PASSPHRASE)).code).toBe(2);
  const key = join(tempDir({ key: privateKey }), 'key');
  await run(['vault', 'passphrase', '--escrow', key], '', 'third passphrase');
  const sends = async (secret) => {
    expect((await run(['-p', 'hi'], secret)).stdout).toBe('Hello.\n');
    expect(JSON.stringify(box.server.requests.at(-1).headers)).toContain(
      'sk-written-by-hand',
    );
  };
  await sends(recovery.toUpperCase());
  await sends('third passphrase');
  await run(['vault', 'unseal'], 'third passphrase');
  await sends('third passphrase');
});

test('damage costs one record, and is reported', async () => {
  using box = machine({
    script: (_, n) => `answer ${n}`,
    env,
    config: { systemPrompt: 'x' },
  });
  await box.run(['vault', 'seal']);
  for (const prompt of ['one', 'two', 'three'])
    await box.prompt(prompt, ['-c']);
  for (const { file, path } of recover(box.data, PASSPHRASE)) {
    if (!/sessions.*jsonl|config.json/.test(path)) continue;
    const bytes = fs.readFileSync(file);
    bytes[bytes.length >> 1] ^= 1;
    fs.writeFileSync(file, bytes);
  }
  fs.writeFileSync(join(box.data, 'vault/key.json'), '');
  const { stderr, code } = await box.prompt('four', ['-c']);
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /config.json in the vault is damaged.*1 damaged line/s,
  );
  const kept = box.server.requests
    .at(-1)
    .raw.match(/(one|two|three|answer \d)"/g);
  expect(kept.length).toBeGreaterThanOrEqual(5);
});

test('a search leaves a damaged index as it is, and an add starts a new one', async () => {
  using box = machine({ files: { 'a.md': MARKER, 'b.md': 'heron' }, env });
  await box.run(['vault', 'seal']);
  await box.run(['kb', 'add', 'a.md']);
  const { file } = [...recover(box.data, PASSPHRASE)].find(({ path }) =>
    path.endsWith('.sqlite'),
  );
  const whole = fs.readFileSync(file);
  const damaged = whole.with(100, whole[100] ^ 1);
  fs.writeFileSync(file, damaged);
  expect(await box.run(['kb', 'search', MARKER])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in the vault is damaged'),
  });
  expect(fs.readFileSync(file).equals(damaged)).toBe(true);

  expect((await box.run(['kb', 'add', 'b.md'])).code).toBe(0);
  expect((await box.run(['kb', 'search', 'heron'])).stdout).toContain('b.md');
});

test('a memory that states no date has the same one in each run', async () => {
  using box = machine({ env });
  writeFiles(box.data, { 'memory/tabs.md': 'Indent with tabs.' });
  await box.run(['vault', 'seal']);
  const list = () => json(box.run(['memory', 'list', '--json']));
  const first = await list();
  expect(first).toMatchObject([
    { file: 'vault:memory/tabs.md', created: expect.any(String) },
  ]);
  expect(await list()).toEqual(first);
});

test.skipIf(process.platform === 'win32')(
  'settings are edited in place, or copied in (POSIX)',
  async () => {
    using box = machine({ script: () => 'ok', env });
    await box.run(['vault', 'seal']);
    await box.run(['vault', 'edit'], {
      env: { EDITOR: `echo '{"systemPrompt":"EDITED"}' >` },
    });
    writeFiles(box.data, { 'AGENT.md': 'COPIED' });
    const adds = [1, 2, 3].map((n) =>
      box.run(['mcp', 'add', `s${n}`, '--', 'x']),
    );
    await Promise.all(adds);
    await box.prompt('hi');
    expect(box.server.requests.at(-1).raw).toMatch(/EDITED.*COPIED/);
    expect(fs.readdirSync(box.data)).toEqual(['vault']);
    const out = join(tempDir(), 'out');
    await box.run(['vault', 'export', out, 'mcp.json']);
    expect(
      fs.readFileSync(join(out, 'mcp.json'), 'utf8').match(/"s\d"/g),
    ).toHaveLength(3);
  },
);

test('a minicode that was started before the seal writes nothing in clear', async () => {
  using box = machine({ script: () => 'Hello there.' });
  await using ui = terminal(box);
  await ui.waitFor('commands');
  expect((await box.run(['vault', 'seal'], { env })).code).toBe(0);
  ui.type(`${MARKER}\r`);
  await ui.waitFor(/sealed\s+meanwhile/);
  await ui.waitFor('Hello there.');
  expect(rawBytes(box.data)).not.toContain(MARKER);
});

test('what a killed first start left does not keep a vault from being made', async () => {
  const folder = greenCopy({ 'data/vault.1.tmp/key.json': '' });
  using box = machine({
    script: () => 'ok',
    env: { ...env, MINICODE_HOME: '' },
  });
  await box.prompt(MARKER, [], { executable: executable(folder) });
  expect(fs.readdirSync(join(folder, 'data'))).toContain('vault');
  expect(rawBytes(join(folder, 'data'))).not.toContain(MARKER);
});

test('the terminal asks for the passphrase once', async () => {
  using box = machine({ script: () => 'Hello there.' });
  await box.run(['vault', 'seal'], { env });
  await using ui = terminal(box, ['hi']);
  await ui.waitFor('Passphrase');
  ui.type('wrong\r');
  await ui.waitFor('does not open');
  ui.type(`${PASSPHRASE}\r`);
  await ui.waitFor('Hello there.');
});

test('a later run clears what a killed one left in the temp folder', async () => {
  const TMPDIR = tempDir();
  const hang = { text: 'x', delayMs: 30_000 };
  using box = machine({ script: [hang], env: { TMPDIR } });
  const child = box.spawn(['--ephemeral', '-p', MARKER]);
  await until(() => box.server.requests.length > 0);
  await box.run(['sessions', 'list']);
  expect(rawBytes(TMPDIR)).toContain(MARKER);
  child.kill('SIGKILL');
  await child.exited;
  await box.run(['sessions', 'list']);
  expect(fs.readdirSync(TMPDIR)).toEqual([]);
});

test.skipIf(process.platform !== 'linux')(
  'a killed --ephemeral run leaves nothing, with no later run (Linux)',
  async () => {
    const TMPDIR = tempDir();
    using box = machine({
      script: [{ text: 'x', delayMs: 30_000 }],
      env: { TMPDIR },
    });
    const child = box.spawn(['--ephemeral', '-p', MARKER]);
    const children = `/proc/${child.pid}/task/${child.pid}/children`;
    await until(
      () => box.server.requests.length > 0 && fs.readFileSync(children, 'utf8'),
    );
    expect(rawBytes(TMPDIR)).toContain(MARKER);
    child.kill('SIGKILL');
    await until(() => fs.readdirSync(TMPDIR).length === 0);
  },
);

/** `VAULT_KILLS=500 bun test vault -t kills` is the long run. */
const KILLS = Number(process.env.VAULT_KILLS ?? 6);

test(
  'kills during sealing and use lose nothing',
  async () => {
    let onRequest = () => {};
    using box = machine({
      files: { a: 'text' },
      script(_, n) {
        onRequest();
        return { text: `step ${n}.`, ...call('Think', { thought: `${n}` }) };
      },
      env,
    });
    const notes = Object.fromEntries(
      Array.from({ length: 60 }, (_, n) => [
        `memory/${n}.md`,
        `${MARKER} ${n}`,
      ]),
    );
    const said = [];
    for (let n = 0; n < KILLS; n++) {
      const moment = (n * 0.618034) % 1;
      const isSealing = n % 2 === 0;
      if (isSealing) writeFiles(box.data, notes);
      const asked = new Promise((resolve) => {
        // By the second request, the first reply has been printed.
        onRequest = () => {
          onRequest = resolve;
        };
      });
      const child = box.spawn(
        isSealing
          ? ['vault', 'seal']
          : [
              '--session',
              `s${n >> 4}`,
              '--output-format',
              'stream-json',
              '-p',
              'go',
            ],
      );
      const output = child.stdout.text();
      const left = () => listFolder(join(box.data, 'memory')).length;
      if (isSealing)
        while (child.exitCode === null && left() > 59 * moment)
          await new Promise(setImmediate);
      else
        await Promise.race([asked, child.exited]).then(() =>
          Bun.sleep(moment * 40),
        );
      child.kill('SIGKILL');
      await child.exited;
      const lines = (await output)
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.includes('"type":"message"'));
      said.push(...(lines.join().match(/step \d+\./g) ?? []));
    }
    await box.run(['vault', 'seal']);
    const stored = recover(box.data, PASSPHRASE);
    const texts = Object.fromEntries(
      stored.map(({ path, text }) => [path, text]),
    );
    expect(texts).toMatchObject(notes);
    const all = Object.values(texts).join();
    expect(said.length).toBeGreaterThan(0);
    for (const step of said) expect(all).toContain(step);
    expect(rawBytes(box.data)).not.toContain(MARKER);
  },
  KILLS * 10_000,
);
