import { expect, test } from 'bun:test';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { callTool } from '../../../src/agent/pipeline.ts';
import { submit } from '../../../src/agent/submit.ts';
import { textOf } from '../../../src/protocol/message.ts';
import { agent } from '../../support/agent.ts';
import { service } from '../../support/sandbox.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

const WHERE = 'sh where.sh';
const files = {
  'where.sh':
    'case $TMPDIR in *minicode-sandbox*) echo inside;; *) echo outside;; esac',
};

/** A session whose user gives `answers` in turn, and fails the test at one more question. */
async function person(answers, options = {}) {
  const asked = [];
  const a = await agent({
    files,
    ...options,
    answer(request) {
      asked.push(request);
      return answers.shift() ?? 'unanswered';
    },
  });
  const use = async (session, name, input) => {
    let result: Parameters<typeof textOf>[0];
    await session.perform(async (turn) => {
      result = await callTool(session, turn, name, input);
    });
    return textOf(result).replace(/\n+\[Changed: .*\]$/s, '');
  };
  return {
    ...a,
    asked,
    use: (name, input) => use(a.session, name, input),
    bash: (command, more) => use(a.session, 'Bash', { command, ...more }),
    /** The same in a later session, with nobody there. */
    later: async (command) =>
      use(await a.app.openSession({ cwd: a.cwd, attended: false }), 'Bash', {
        command,
      }),
  };
}

test('a yes keeps a command in the sandbox, and leaving it is a choice of its own', async () => {
  await using a = await person(['once', 'outside', 'once', 'session']);
  expect(await a.bash(WHERE)).toBe('inside');
  expect(await a.bash(WHERE)).toBe('outside');
  expect(await a.bash(WHERE, { unsandboxed: true })).toBe('outside');
  expect(a.asked.map(({ detail }) => detail.split('.')[0])).toEqual([
    'It will run in the sandbox',
    'It will run in the sandbox',
    'It will run with your full rights',
  ]);
  expect([await a.bash(WHERE), await a.bash(`${WHERE} again`)]).toEqual([
    'inside',
    'inside',
  ]);
  expect(a.asked).toHaveLength(4);
  expect(await a.bash(WHERE, { unsandboxed: true })).toContain('Not run');
});

test('"from now on" stays confined, while a written rule runs outside', async () => {
  const permissions = { mode: 'ask', allow: ['Bash(sh where.sh free)'] };
  await using a = await person(['always'], { config: { permissions } });
  expect(await a.bash(WHERE)).toBe('inside');
  expect(await a.later(WHERE)).toBe('inside');
  expect(await a.bash(WHERE, { unsandboxed: true })).toContain('Not run');
  expect(await a.bash(`${WHERE} free`)).toBe('outside');
});

test("a guard's question and a hook's allow keep the sandbox too", async () => {
  const allow = `echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'`;
  const hooks = {
    PreToolUse: [{ hooks: [{ command: allow, if: 'Bash(* hooked)' }] }],
  };
  await using a = await person(['once'], { config: { hooks } });
  expect(await a.bash(`${WHERE} hooked`)).toBe('inside');
  a.session.permissions.mode = 'auto';
  expect(await a.bash(`git reset --hard 2>/dev/null; ${WHERE}`)).toBe('inside');
  expect(a.asked).toHaveLength(1);
});

test('a port is offered while the connection waits, for the session or from now on', async () => {
  using first = service();
  using second = service();
  using third = service();
  const no = { choice: 'no', text: 'that is production' };
  await using a = await person(['once', 'always', no], {
    config: { permissions: { mode: 'auto' } },
  });
  const get = ({ url }) => `curl -sS ${url}`;
  for (const one of [first, first, second])
    expect(await a.bash(get(one))).toBe('reached');
  expect(await a.bash(`${get(third)}; ${get(third)}`)).toContain(
    'that is production',
  );
  expect(a.asked.map(({ call }) => Number(call.opening.value))).toEqual([
    first.port,
    second.port,
    third.port,
  ]);
  expect(await a.later(get(first))).toContain(`--allow-port ${first.port}`);
  expect(await a.later(get(second))).toBe('reached');
  expect(third.seen).toEqual([]);
});

test('a folder is offered when a command fails on it, but never a credential or a denied file', async () => {
  const permissions = { mode: 'auto', deny: ['Read(payroll)'] };
  const scripts = {
    'key.sh': 'cat ~/.ssh/id',
    'pay.sh': 'cat ~/payroll',
    'read.sh': 'cat ~/my\\ notes/a',
    'write.sh': 'touch ~/my\\ notes/a',
  };
  await using a = await person(['once', 'once'], {
    files: scripts,
    config: { permissions },
  });
  writeFiles(a.home, {
    'my notes/a': 'text',
    '.ssh/id': 'key',
    payroll: 'pay',
  });
  await a.bash('sleep 600', { run_in_background: true });
  expect(await a.bash('sh key.sh')).toMatch(/may hold (credentials|secrets)/);
  expect(await a.bash('sh pay.sh')).toContain(
    'the rule Read(payroll) denies it',
  );
  expect(await a.bash('sh read.sh')).toContain('run the command again');
  expect(await a.bash('sh read.sh')).toBe('text');
  expect(await a.bash('sh write.sh')).toContain('run the command again');
  expect(await a.bash('sh write.sh')).toBe('(no output)');
  expect(a.asked.map(({ call }) => call.opening.type)).toEqual([
    'read',
    'write',
  ]);
  expect(await a.use('BashOutput', { bash_id: 'bash_1' })).toContain(
    'Still running',
  );
});

test('/add-dir opens a folder to commands and file tools, but not the home folder', async () => {
  await using a = await person([], {
    config: { permissions: { mode: 'auto' } },
  });
  const lib = tempDir({ a: 'text' });
  const addDir = (path) => submit(a.session, { text: `/add-dir ${path}` }, {});
  await expect(addDir('~')).rejects.toThrow('home folder');
  await addDir(lib);
  expect(await a.use('Read', { file_path: join(lib, 'a') })).toContain('text');
  await a.bash(`touch ${lib}/b`);
  expect([existsSync(join(lib, 'b')), a.asked]).toEqual([true, []]);
});

test('what is typed into a command is judged like a command', async () => {
  const permissions = {
    mode: 'auto',
    allow: ['Bash(cat)'],
    deny: ['Bash(curl *)'],
  };
  await using a = await person(['once'], { config: { permissions } });
  await a.bash('sh', { tty: true });
  const type = (bash_id, text) => a.use('BashInput', { bash_id, text });
  expect(await type('bash_1', WHERE)).toContain('inside');
  expect(await type('bash_1', 'curl x')).toContain('denies it');
  await a.bash('cat', { tty: true, run_in_background: true });
  expect(await type('bash_2', 'ls')).toContain('Not run');
  a.session.permissions.mode = 'plan';
  expect(await type('bash_1', 'ls')).toContain('plan mode');
});

test('a tool container can read the project, and write and reach nothing', async () => {
  using outside = service();
  await using a = await person([]);
  const container = await a.app.host.sandbox.openReadOnly(a.cwd, []);
  const [out, errors] = [[], []];
  const script = `cat; ls; touch made; curl -s ${outside.url}; touch $TMPDIR/a`;
  const launch = {
    argv: ['/bin/sh', '-c', script],
    cwd: a.cwd,
    env: { PATH: a.env.PATH },
  };
  const child = container.start(
    launch,
    (bytes) => out.push(bytes),
    (bytes) => errors.push(bytes),
  );
  child.write(Buffer.from('in\n'));
  child.endInput();
  expect(await child.exited).toMatchObject({ code: 0 });
  expect(Buffer.concat(out).toString()).toBe('in\nwhere.sh\n');
  expect(Buffer.concat(errors).toString()).toContain('Read-only');
  await container.close();
  expect(existsSync(container.temp)).toBe(false);
});
