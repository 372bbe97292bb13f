import { expect, test } from 'bun:test';
import {
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import * as fc from 'fast-check';
import { create } from 'tar';
import { runningTarget } from '../../src/platform/target.ts';
import { writeManifest } from '../../src/services/bundle/manifest.ts';
import { unsealKey } from '../../src/services/config/seal.ts';
import {
  executable,
  greenFolder,
  machine,
  until,
} from '../support/minicode.ts';
import { ended, pidIn } from '../support/process.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const SLOW = 60_000;
const read = (...path) => readFileSync(join(...path), 'utf8');
const from = (folder) => ({ executable: executable(folder) });

/** A release of `files` alone, since copies of the executable are slow. */
async function release(
  files,
  version = '9.0.0',
  folder = join(tempDir(), 'minicode'),
) {
  const { targets } = JSON.parse(read(greenFolder(), 'manifest.json'));
  writeFiles(folder, files);
  await writeManifest(folder, { version, targets });
  return folder;
}

function withProgram(files, version) {
  const folder = join(tempDir(), 'minicode');
  cpSync(executable(), executable(folder));
  return release(files, version, folder);
}

test(
  'a signed team folder is packed, verified and updated',
  async () => {
    using user = machine({
      env: { MINICODE_PASSPHRASE: 'open sesame' },
      files: {
        'team/c.json':
          '{ // ours\n "APIKEY": "sk-secret", "caFile": "ca.pem", "headers": {"X-Token": "t"} }',
        'team/ca.pem': 'authority',
        'p.json': '{"modes": ["ask"]}',
        'p2.json': '{"modes": ["plan"]}',
        'ours/SKILL.md': 'ours',
        'm.gguf': 'GGUF model',
        'llama/llama-server': 'server',
        'llama/llama-server.exe': 'server',
      },
    });
    const pack = (line) => user.run(['pack', ...line.split(' ')]);
    await pack('--new-key k');
    const packed = await pack(
      'a --config team/c.json --policy p.json --add-skills ours --model m.gguf --llama llama --seal --sign k',
    );
    expect(packed).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('headers.X-Token'),
    });
    const a = join(user.cwd, 'a');
    const config = read(a, 'config.json');
    expect(config).toContain('// ours');
    expect(config).toContain('"certs/ca.pem"');
    expect(unsealKey(/sealed:[^"]+/.exec(config)[0], 'open sesame')).toBe(
      'sk-secret',
    );
    const verify = async () =>
      JSON.parse(
        (await user.run(['verify', '--key', 'k.pub', '--json'], from(a)))
          .stdout,
      );
    writeFiles(a, {
      'data/mine': 'mine',
      '._minicode': '',
      'System Volume Information/x': '',
    });
    expect(await verify()).toMatchObject({ ok: true, added: [] });
    expect((await user.run(['verify', '--key', 'k.pub'])).code).toBe(1);

    const update = (source) => user.run(['update', '--from', source], from(a));
    expect((await update(greenFolder())).stderr).toContain('not signed');
    await pack('b --policy p2.json --sign k');
    for (const _ of ['once', 'again']) {
      expect((await update('b')).stdout).toContain(
        'kept: skills/ours/SKILL.md',
      );
      expect(await verify()).toMatchObject({ ok: true });
    }
    expect([read(a, 'config.json'), read(a, 'data/mine')]).toEqual([
      config,
      'mine',
    ]);
    expect(read(a, 'policy.json')).toContain('plan');

    writeFiles(a, { 'plugins/x/index.ts': '', 'config.json': '{}' });
    rmSync(join(a, 'models/m.gguf'));
    expect(await verify()).toMatchObject({
      ok: false,
      added: ['plugins/x/index.ts'],
      changed: ['config.json'],
      missing: ['models/m.gguf'],
    });
  },
  SLOW,
);

test.each([
  ['out --config bad.json', 'unknown key'],
  ['out --policy bad.json', 'unknown key'],
  ['out --model bad.json', 'not a GGUF'],
  ['out --sign bad.json', 'not an unencrypted Ed25519'],
  ['out --config key.json --seal', 'MINICODE_PASSPHRASE'],
  ['skill/out --add-skills skill', 'into itself'],
  ['skill', 'not an empty folder'],
])(
  'pack %s is refused, and leaves nothing',
  async (line, reason) => {
    using user = machine({
      files: {
        'bad.json': '{"nope": 1}',
        'key.json': '{"apiKey": "k"}',
        'skill/SKILL.md': '',
      },
    });
    expect(await user.run(['pack', ...line.split(' ')])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(reason),
    });
    expect(
      ['out', 'skill/out'].filter((name) => existsSync(join(user.cwd, name))),
    ).toEqual([]);
  },
  SLOW,
);

test(
  'the executable alone packs a folder that verifies',
  async () => {
    using user = machine();
    const alone = tempDir();
    cpSync(executable(), executable(alone));
    expect((await user.run(['pack', 'out'], from(alone))).code).toBe(0);
    expect((await user.run(['verify'], from(join(user.cwd, 'out')))).code).toBe(
      0,
    );
  },
  SLOW,
);

test('a manifest cannot name a file outside its folder', async () => {
  using user = machine();
  const folder = await release({ a: '' });
  writeFiles(folder, {
    'manifest.json': read(folder, 'manifest.json').replace('"a"', '"../a"'),
  });
  expect(await user.run(['verify', folder])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('damaged'),
  });
});

async function zip(files) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), {
    useWebWorkers: false,
  });
  for (const [name, bytes] of Object.entries(files))
    await writer.add(name, new Uint8ArrayReader(bytes));
  const path = join(tempDir(), 'new.zip');
  writeFileSync(path, await writer.close());
  return path;
}

test(
  "updates from archives keep the team's changes",
  async () => {
    using user = machine();
    const skills = (text) =>
      Object.fromEntries(
        ['same', 'edited', 'deleted'].map((name) => [
          `skills/${name}/SKILL.md`,
          text,
        ]),
      );
    const folder = await release(
      { ...skills('1'), 'config.json': '{}', old: '' },
      '1.0.0',
    );
    writeFiles(folder, { 'skills/edited/SKILL.md': 'ours' });
    rmSync(join(folder, 'skills/deleted'), { recursive: true });
    cpSync(executable(), executable(folder));
    const update = (source) =>
      user.run(['update', '--from', source], from(folder));

    const second = await release({
      ...skills('2'),
      'skills/deleted/more.md': '',
    });
    const tarball = join(tempDir(), 'new.tar.gz');
    await create({ gzip: true, file: tarball, cwd: join(second, '..') }, [
      'minicode',
    ]);
    const third = await release(skills('3'));
    const names = ['manifest.json', ...Object.keys(skills(''))];
    const zipped = await zip(
      Object.fromEntries(
        names.map((name) => [`top/${name}`, readFileSync(join(third, name))]),
      ),
    );
    for (const [archive, text] of [
      [tarball, '2'],
      [zipped, '3'],
    ]) {
      expect(await update(archive)).toMatchObject({ code: 0, stderr: '' });
      expect(
        ['skills/same/SKILL.md', 'skills/edited/SKILL.md', 'config.json'].map(
          (name) => read(folder, name),
        ),
      ).toEqual([text, 'ours', '{}']);
      expect(
        ['old', 'skills/deleted'].filter((name) =>
          existsSync(join(folder, name)),
        ),
      ).toEqual([]);
      expect((await user.run(['verify', folder])).code).toBe(0);
    }

    writeFileSync(tarball, readFileSync(tarball).subarray(0, 200));
    expect((await update(tarball)).code).toBe(1);
    expect(
      (await update(await zip({ '../../../escaped': new Uint8Array(1) }))).code,
    ).toBe(1);
    expect(existsSync(join(folder, 'escaped'))).toBe(false);
    await writeManifest(third, { version: '9.0.0', targets: ['other-x64'] });
    expect((await update(third)).stderr).toContain(
      'the source is for other-x64',
    );
  },
  SLOW,
);

test(
  'an update that is killed leaves a folder that starts, and is finished by the next',
  async () => {
    using user = machine();
    const names = Array.from(
      { length: 60 },
      (_, index) => `skills/s${index}/SKILL.md`,
    );
    const files = (text) =>
      Object.fromEntries(names.map((name) => [name, text]));
    const sources = [
      await withProgram(files('0'), '1.0.0'),
      await withProgram(files('1'), '2.0.0'),
    ];
    const folder = await withProgram(files('1'), '2.0.0');
    const stages = ['pid', 'staged', 'plan.json', 'plan.json'];
    const delays = await fc.sample(fc.nat(3), {
      seed: 6,
      numRuns: stages.length,
    });
    for (const [round, stage] of stages.entries()) {
      const args = ['update', '--from', sources[round % 2]];
      const child = user.spawn(args, from(folder));
      await until(() => {
        // The later stages are too short for the usual polling.
        for (let look = 0; look < 20_000; look++)
          if (existsSync(join(folder, '.update/work', stage))) return true;
        return child.exitCode !== null;
      });
      Bun.sleepSync(delays[round]);
      child.kill('SIGKILL');
      await child.exited;
      if (round === 0)
        expect((await user.run(['verify'], from(folder))).stdout).toContain(
          'unfinished',
        );
      expect((await user.run(args, from(folder))).code).toBe(0);
      expect((await user.run(['verify'], from(folder))).code).toBe(0);
      expect(new Set(names.map((name) => read(folder, name)))).toEqual(
        new Set([String(round % 2)]),
      );
    }
  },
  SLOW,
);

test.skipIf(process.platform === 'win32')(
  'a llama-server that cannot leave its libraries is not packed (needs sh)',
  async () => {
    const needing = (path) => `#!/bin/sh\n. "\${0%/*}/${path}"\n`;
    using user = machine({
      files: {
        'installed/bin/llama-server': needing('../lib/libllama'),
        'installed/lib/libllama': '',
        [`each/${runningTarget()}/llama-server`]: needing('libllama'),
        [`each/${runningTarget()}/libllama`]: '',
        'other/llama-server': needing('libcuda'),
      },
    });
    for (const path of new Bun.Glob('**/llama-server').scanSync(user.cwd))
      chmodSync(join(user.cwd, path), 0o755);
    const pack = (name) => user.run(['pack', `${name}.out`, '--llama', name]);
    expect(await pack('installed')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/needs files from outside.*libllama/s),
    });
    expect(existsSync(join(user.cwd, 'installed.out'))).toBe(false);
    expect(await pack('each')).toMatchObject({ code: 0, stderr: '' });
    expect(await pack('other')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('does not start on this machine'),
    });
  },
);

test.skipIf(process.platform === 'win32')(
  'stopping a pack ends a llama-server that hangs, children included (needs sh)',
  async () => {
    const notes = tempDir();
    using user = machine({
      files: {
        'hung/llama-server': `#!/bin/sh\nsleep 600 &\necho $! >"${notes}/pid"\nwait\n`,
      },
    });
    chmodSync(join(user.cwd, 'hung/llama-server'), 0o755);
    const pack = user.spawn(['pack', 'out', '--llama', 'hung']);
    const pid = await pidIn(notes);
    pack.kill('SIGINT');
    expect(await pack.exited).toBe(130);
    await ended(pid);
    expect(existsSync(join(user.cwd, 'out'))).toBe(false);
  },
  SLOW,
);
