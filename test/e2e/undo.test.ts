import { expect, test } from 'bun:test';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { HEARTBEAT_MS } from '../../src/features/checkpoints/turn-end.ts';
import { projectFolder } from '../../src/services/store/projects.ts';
import { tree } from '../support/checkpoints.ts';
import { fileClockPast } from '../support/file-clock.ts';
import { call, machine, until } from '../support/minicode.ts';
import { canMount, onStick } from '../support/stick.ts';
import version1 from '../support/stored-version-1.json';
import { tempDir, writeFiles } from '../support/temp.ts';

const FULL = ['--permission-mode', 'full'];

test("undo keeps the user's edit until it is forced, and then saves it", async () => {
  using box = machine({
    files: { a: 'a', b: 'b' },
    script: [
      call('Bash', { command: 'rm a; echo x > b; mkdir d; echo x > d/c' }),
      'ok',
    ],
  });
  await box.prompt('go', FULL);
  writeFiles(box.cwd, { b: 'mine' });
  expect(await box.run(['undo'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('kept: b'),
  });
  expect(readdirSync(box.cwd).sort()).toEqual(['a', 'b']);
  expect(await box.read('b')).toBe('mine');
  const { backup } = JSON.parse(
    (await box.run(['undo', '--force', '--json'])).stdout,
  );
  expect(await box.read('b')).toBe('b');
  expect(readFileSync(join(backup, '0-b'), 'utf8')).toBe('mine');
  expect(await box.run(['undo'])).toMatchObject({
    code: 0,
    stdout: 'Nothing to undo.\n',
  });
  expect((await box.run(['redo'])).code).toBe(0);
  expect(await box.read('b')).toBe('mine');
  expect((await box.run(['redo'])).code).toBe(0);
  expect(readdirSync(box.cwd).sort()).toEqual(['b', 'd']);
  expect((await box.run(['redo'])).stdout).toBe('Nothing to redo.\n');
}, 60_000);

test('a turn that was killed can be undone', async () => {
  using box = machine({
    files: { a: 'a' },
    script: [call('Bash', { command: 'rm a; echo x > b; sleep 600' }), 'ok'],
  });
  const child = box.spawn([...FULL, '-p', 'go']);
  await until(() => box.exists('b'));
  child.kill('SIGKILL');
  await child.exited;
  // Until its next heartbeat is overdue, a change may still be the turn's.
  await fileClockPast(Date.now() + HEARTBEAT_MS);
  writeFiles(box.cwd, { b: 'mine' });
  expect((await box.run(['undo'])).code).toBe(1);
  expect([await box.read('a'), await box.read('b')]).toEqual(['a', 'mine']);
}, 60_000);

// The first release wrote this data, in three turns of which the last was killed.
test('a session and checkpoints of the first format open and undo', async () => {
  using box = machine({ files: version1.project, script: ['Hello.'] });
  writeFiles(projectFolder(box.data, box.cwd), version1.stored);
  for (const prompt of ['be killed', 'remove src', 'edit a']) {
    const { stdout } = await box.run(['undo']);
    expect(stdout).toContain(`Undid "${prompt}"`);
  }
  const first = { a: 'first\n', b: 'kept\n', 'src/c': 'code\n' };
  const ignored = { '.gitignore': 'out/\n', 'out/x': 'mine\n' };
  expect(tree(box.cwd)).toEqual(tree(tempDir({ ...first, ...ignored })));
  await box.run(['redo']);
  expect(await box.read('a')).toBe('second\n');
  await box.prompt('hi', ['-c']);
  expect(box.server.requests[0].raw).toMatch(/edit a.*remove src.*undid/);
});

test.skipIf(!canMount)(
  'no ignored or secret file is copied to a stick (exfat-fuse, a loop device)',
  async () => {
    using box = machine({
      files: {
        '.gitignore': '*.db',
        '.env': 'K=hush',
        'x.db': 'hush',
        a: 'open',
      },
      script: [call('Bash', { command: 'rm a; sh clean' }), 'ok'],
    });
    writeFiles(box.cwd, { clean: 'rm .env; mv x.db moved' });
    const copy = tempDir();
    const output = await onStick(
      box,
      `m ${FULL.join(' ')} -p go; m undo; cp -r $MINICODE_HOME/. ${copy}`,
    );
    expect(output).toContain('No copy, so not restored: .env\n');
    expect([await box.read('a'), await box.read('x.db')]).toEqual([
      'open',
      'hush',
    ]);
    const stored = [...new Bun.Glob('**').scanSync(copy)].map((name) => {
      const bytes = readFileSync(join(copy, name));
      return name.includes('packs') ? Bun.zstdDecompressSync(bytes) : bytes;
    });
    expect(stored.join()).toContain('open');
    expect(stored.join()).not.toContain('hush');
  },
);

test.skipIf(!canMount)(
  'undo does not pass over a turn that a full stick could not record (exfat-fuse, a loop device)',
  async () => {
    const turn = (command) => [call('Bash', { command }), 'ok'];
    using box = machine({ script: [...turn('echo > a'), ...turn('echo > b')] });
    const go = `m ${FULL.join(' ')} -p go`;
    const output = await onStick(
      box,
      `${go}; dd if=/dev/zero bs=4k of=$MINICODE_HOME/fill; ${go}; rm $MINICODE_HOME/fill; m undo`,
    );
    expect(output).toContain('No full checkpoint');
    expect(readdirSync(box.cwd).sort()).toEqual(['a', 'b']);
  },
);

/** `UNDO_KILLS=1000 bun test undo -t kills` is the long run. */
const KILLS = Number(process.env.UNDO_KILLS ?? 30);

test(
  'kills during turns, undos and redos lose nothing',
  async () => {
    const files = { '.gitignore': 'data/\n', '.env': 'K=1' };
    for (let n = 0; n < 40; n++)
      files[`${n % 2 ? 'data' : 'src'}/${n}`] = `content ${n}`;
    const command = `mv data sets; for f in src/1*; do echo x >> $f; done; rm .env src/2*; echo > new`;
    using box = machine({
      files,
      script: ({ messages }) =>
        messages.length > 2 ? 'ok' : call('Bash', { command }),
    });
    const before = tree(box.cwd);
    const commands = [
      [...FULL, '-p', 'go'],
      ['undo', '--force'],
      ['redo', '--force'],
    ];
    const times = [];
    for (const args of commands) {
      const start = performance.now();
      await box.run(args);
      times.push(performance.now() - start);
    }
    expect(tree(box.cwd)).not.toEqual(before);
    const undoAll = async () => {
      while (!(await box.run(commands[1])).stdout.startsWith('Nothing'));
      expect(tree(box.cwd)).toEqual(before);
    };
    await undoAll();
    for (let n = 0; n < KILLS; n++) {
      // The golden ratio spreads the moments evenly over the busy part of a run.
      const moment = 0.4 + 0.6 * ((n * 0.618034) % 1);
      for (const args of commands.slice(0, n % 3)) await box.run(args);
      const child = box.spawn(commands[n % 3]);
      await Bun.sleep(times[n % 3] * moment);
      child.kill('SIGKILL');
      await child.exited;
      // A command that was running goes on for a moment.
      await until(() => !isBusyIn(box.cwd));
      if (n % 3 === 2) await box.run(commands[2]);
      await undoAll();
    }
  },
  KILLS * 5000,
);

function isBusyIn(folder) {
  if (process.platform !== 'linux') return false;
  return readdirSync('/proc').some((id) => {
    try {
      return readlinkSync(`/proc/${id}/cwd`) === folder;
    } catch {
      return false;
    }
  });
}

test('a rewind in a fork restores the turns before the fork, and no later one of its parent', async () => {
  const write = (file_path) => [
    call('Write', { file_path, content: 'x' }),
    'ok',
  ];
  using box = machine({ script: ['a', 'b', 'c'].flatMap(write) });
  const parent = (await box.prompt('one')).json.session_id;
  const fork = (await box.prompt('two', ['--fork', parent])).json.session_id;
  await box.prompt('three', ['--resume', parent]);
  await box.prompt('/rewind 2', ['--resume', fork]);
  expect(readdirSync(box.cwd)).toEqual(['c']);
});
