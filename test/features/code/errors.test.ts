import { describe, expect, test } from 'bun:test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { commandIn, runCommand } from '../../../src/agent/slash.ts';
import { subtractErrors } from '../../../src/services/lsp/new-errors.ts';
import { call, machine, until } from '../../support/minicode.ts';
import { holds } from '../../support/property.ts';
import { tempDir } from '../../support/temp.ts';
import { edit, lsp, working } from './servers.ts';

/** Bundled, since the sandbox shows a server only its own folder. */
const [{ path: SERVER }] = (
  await Bun.build({
    entrypoints: [join(import.meta.dir, '../../support/language-server.ts')],
    outdir: tempDir(),
    target: 'bun',
  })
).outputs;
const FILES = {
  'a.toy': 'def apple\ndef pear\n',
  'b.toy': 'use apple\nuse ancient\n',
  'c.toy': 'use pear\n',
};
const BREAK = edit('a.toy', 'apple', 'plum');
const BROKEN =
  'Your changes caused 1 new error (toy):\nb.toy:1: apple is unknown';

const configFor = (mode, more) => ({
  lsp: {
    toy: {
      command: [process.execPath, SERVER, mode],
      extensions: ['.TOY'],
      ...more,
    },
  },
});

async function turn(mode, steps, { config, server, ...options } = {}) {
  const run = await working({
    files: FILES,
    config: { ...configFor(mode, server), ...config },
    steps,
    ...options,
  });
  return Object.assign(run, { result: await run.session.run('Go on.') });
}

const slash = async ({ session }, line) =>
  (await runCommand(session, await commandIn(session, line))).text;

test.each(['plain', 'unversioned'])(
  'only new errors are told, once (%s)',
  async (mode) => {
    await using run = await turn(mode, [
      BREAK,
      'Done.',
      edit('b.toy', 'use apple', '\n\nuse plum'),
    ]);
    expect(run.heard().split(BROKEN)).toHaveLength(2);
    expect(run.heard()).not.toContain('ancient');
    expect(run.events.map(({ text }) => text)).toContain(
      'toy found 1 new error, in b.toy.',
    );
    expect(run.warnings()).toEqual([]);
  },
);

test('an error that the next edit of the reply mends is not told', async () => {
  const calls = [BREAK, edit('b.toy', 'apple', 'plum')].flatMap(
    (one) => one.calls,
  );
  await using run = await turn('plain', [{ calls }]);
  expect(run.heard()).not.toContain('new error');
  expect(await slash(run, '/lsp')).toContain('toy serves .toy');
});

test.each(['sed -i s/apple/plum/ a.toy', 'echo def pear > n.toy; rm a.toy'])(
  'errors are told after the command %s',
  async (command) => {
    await using run = await turn('plain', [call('Bash', { command })]);
    expect(run.heard()).toContain(BROKEN);
  },
);

test('a file that is moved brings no new error along', async () => {
  await using run = await turn('plain', [
    call('Bash', { command: 'mv b.toy d.toy; echo use fresh >> d.toy' }),
  ]);
  expect(run.heard()).toEndWith(
    '1 new error (toy):\nd.toy:3: fresh is unknown',
  );
});

test("the user's own change between turns is not laid to the model", async () => {
  await using run = await turn('plain', [
    edit('a.toy', 'def pear', 'def pear\n'),
    'Done.',
    BREAK,
  ]);
  writeFileSync(join(run.cwd, 'b.toy'), 'use apple\nuse typo\n');
  await run.session.run('Go on.');
  expect(run.heard()).toContain(BROKEN);
  expect(run.heard()).not.toContain('typo');
});

test("a sub-agent's errors reach it or its parent", async () => {
  const task = call('Task', { description: 'Change', prompt: 'Change it.' });
  await using run = await turn('plain', [task, BREAK]);
  expect(JSON.stringify(run.server.requests.map(({ body }) => body))).toContain(
    'b.toy:1: apple is unknown',
  );
});

test('a slow server holds up no edit, and the turn waits for its errors', async () => {
  let before: string | undefined;
  await using run = await working({
    files: FILES,
    config: configFor('slow'),
    steps: [
      BREAK,
      ({ lastResult }) => {
        before = lastResult;
        writeFileSync(join(run.cwd, 'go'), '');
        return 'Done.';
      },
    ],
  });
  await run.session.run('Go on.');
  expect(before).toBe('Edited a.toy: 1 replacement.');
  expect(run.heard()).toEndWith(BROKEN);
});

test('a secret in a late error is hidden', async () => {
  const secret = 'q7Zr2kXw9LmP4vTb';
  const release = () => {
    writeFileSync(join(run.cwd, 'go'), '');
    return 'Done.';
  };
  await using run = await working({
    files: {
      '.env': `TOKEN=${secret}\n`,
      'a.toy': `def ${secret}\ndef b\n`,
      'b.toy': `use ${secret}\n`,
    },
    config: configFor('slow'),
    steps: [call('Bash', { command: 'sed -i 1d a.toy' }), release],
  });
  await run.session.run('Go on.');
  expect(run.heard()).toEndWith('b.toy:1: [secret value hidden] is unknown');
});

test('late errors that a later edit has mended are not told', async () => {
  const release = () => {
    writeFileSync(join(run.cwd, 'go'), '');
    return 'Done.';
  };
  await using run = await working({
    files: FILES,
    config: configFor('slow'),
    steps: [BREAK, edit('b.toy', 'apple', 'plum'), release],
  });
  await run.session.run('Go on.');
  expect(run.heard()).not.toContain('new error');
});

test('an interrupt ends the wait for a server', async () => {
  await using run = await working({
    files: FILES,
    config: configFor('slow'),
    steps: [BREAK],
  });
  const done = run.session.run('Go on.');
  await until(() => run.server.requests.length === 2);
  run.session.interrupt();
  expect((await done).stopReason).toBe('interrupted');
});

test.each(
  [
    ['crash', 'ended with exit code 3 (Error: out of cheese)'],
    ['hang', 'gave no answer in', 1],
    ['mute', 'gave no answer in', 1],
    ['flood', 'floods its output'],
    ['babble', 'does not speak'],
  ].map(([mode, words, timeout]) => ({ mode, words, timeout })),
)(
  'a server in mode $mode is named once, and the work goes on',
  async ({ mode, words, timeout }) => {
    await using run = await turn(
      mode,
      [
        BREAK,
        edit('c.toy', 'pear', 'fig'),
        'Done.',
        lsp('diagnostics', 'a.toy'),
      ],
      { server: { timeout } },
    );
    await run.session.run('Once more.');
    expect(run.result.stopReason).toBe('end_turn');
    expect(await run.read('c.toy')).toBe('use fig\n');
    expect(run.warnings()).toEqual([expect.stringContaining(`toy ${words}`)]);
    expect(run.results().at(-1).text).toContain(words);
    expect(await slash(run, '/lsp')).toContain(words);
    expect(await slash(run, '/lsp restart')).toContain(
      'toy starts on first need',
    );
  },
);

test('a configured server that is not installed is named', async () => {
  await using run = await turn('', [BREAK], {
    server: { command: ['no-such-server'] },
  });
  expect(run.warnings()).toEqual([
    expect.stringContaining('there is no program no-such-server'),
  ]);
});

test('neither a folder as the command nor a pipe as the file holds up an edit', async () => {
  const steps = [
    call('Bash', { command: 'mkfifo p.toy' }),
    edit('p.toy', 'a', 'b'),
    BREAK,
  ];
  await using run = await turn('', steps, {
    server: { command: ['/usr/bin'] },
  });
  expect(await run.read('a.toy')).toContain('plum');
  expect(run.warnings()).toContainEqual(
    expect.stringContaining('there is no program /usr/bin'),
  );
});

test('a slip in the settings is named', async () => {
  await using run = await turn('', [BREAK], {
    config: { lsp: { pyrite: false } },
  });
  expect(run.warnings()).toEqual([expect.stringContaining('turns off pyrite')]);
  await expect(turn('', [], { server: { command: 'toy' } })).rejects.toThrow(
    /toy: command: .*array/,
  );
});

describe('confinement', () => {
  test('in the sandbox, a server cannot write to the project', async () => {
    await using run = await turn('escape', [BREAK]);
    expect(run.heard()).toContain('it could not write');
  });

  test('without a sandbox, a server starts only once the project is trusted', async () => {
    using user = machine({
      files: FILES,
      config: { ...configFor('escape'), sandbox: 'off' },
      script: (_request, index) =>
        [BREAK, 'Done.', edit('a.toy', 'pear', 'fig')][index] ?? 'Done.',
    });
    const first = await user.run(['-p', 'Go on.']);
    expect(first.stderr).toContain('minicode trust');
    expect(await user.exists('escaped')).toBe(false);
    await user.run(['trust']);
    await user.run(['-p', 'Go on.']);
    expect(JSON.stringify(user.server.requests.at(-1).body)).toContain(
      'pear is unknown, and it could write',
    );
  });

  test('errors in a file that may not be read are not told', async () => {
    const config = { permissions: { deny: ['Read(b.toy)'] } };
    await using run = await turn(
      'plain',
      [edit('a.toy', 'apple\ndef pear', 'plum')],
      { config },
    );
    expect(run.heard()).toContain('c.toy:1');
    expect(run.heard()).not.toContain('b.toy');
  });

  test.each([{ lsp: false }, { permissions: { deny: ['LSP'] } }])(
    '%j starts none',
    async (config) => {
      await using run = await turn('crash', [BREAK], { config });
      expect(run.warnings()).toEqual([]);
      expect(JSON.stringify(run.server.requests[0].body)).not.toContain('LSP');
      expect(await slash(run, '/lsp')).toBe('Language servers are turned off.');
    },
  );

  test.each([
    ['auto', 'SIGKILL'],
    ['off', 'SIGKILL'],
    ['off', 'SIGTERM'],
  ])(
    'a busy server ends with minicode (sandbox %s, %s)',
    async (sandbox, signal) => {
      const mark = Bun.randomUUIDv7();
      const command = [process.execPath, SERVER, 'hang', mark];
      const isRunning = () =>
        Bun.spawnSync([
          'grep',
          '-sl',
          mark,
          ...new Bun.Glob('[0-9]*')
            .scanSync({ cwd: '/proc', onlyFiles: false })
            .map((id) => `/proc/${id}/cmdline`),
        ]).stdout.length > 0;
      using user = machine({
        files: FILES,
        config: { ...configFor('hang', { command }), sandbox },
        script: [BREAK, 'Done.'],
      });
      await user.run(['trust']);
      const child = user.spawn(['-p', 'Go on.']);
      await until(() => user.server.requests.length === 2 && isRunning());
      child.kill(signal);
      await until(() => !isRunning());
      expect(await child.exited).not.toBe(0);
    },
  );
});

test('subtracting old errors leaves exactly the added ones, wherever lines have moved', () => {
  const errors = fc.array(
    fc.record({
      path: fc.constantFrom('a', 'b'),
      line: fc.nat(5),
      message: fc.constantFrom('x', 'y'),
      source: fc.constantFrom('p', 'q'),
    }),
  );
  return holds(fc.tuple(errors, errors, fc.nat(3)), ([old, added, shift]) => {
    const fresh = added.map((one) => ({ ...one, source: 'new' }));
    const moved = old.map((one) => ({ ...one, line: one.line + shift }));
    expect(subtractErrors([...fresh, ...moved], old)).toEqual(fresh);
  });
});
