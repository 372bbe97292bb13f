import { describe, expect, test } from 'bun:test';
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ended, isRunning, pidIn } from '../../support/process.ts';
import { setUpShell } from './setup.ts';

const setup = setUpShell();
const savedFile = (content) => content.match(/ in (.+\.log)\]/)[1];

describe('running', () => {
  test.each([
    ['echo 1; echo 2 >&2; echo 3; echo 4 >&2', '1\n2\n3\n4'],
    ['echo 1 >/dev/stderr; echo 2 >/dev/stdout', '1\n2'],
    ['cat; read line; echo done', 'done'],
    ['(: </dev/tty) 2>/dev/null || test -t 1 || echo none', 'none'],
    ['echo $GIVEN $PAGER $GIT_EDITOR "[$TEST_TEMP]"', 'yes cat true []'],
    ['sleep 0.01 & wait; echo waited', 'waited'],
    ['true', '(no output)'],
    [
      String.raw`printf '\033[31mred\033[0m\r\n1%%\r99%%\r\033[K\n'`,
      'red\n99%',
    ],
    [String.raw`printf '\344\270'; sleep 0.02; printf '\255'`, '中'],
    [String.raw`printf 'a\0b\0\n'`, 'a\nb'],
  ])('%s', async (command, expected) => {
    const { bash, outputDir } = setup();
    const result = await bash(command);
    expect(result.content).toBe(expected);
    expect(result.isError).toBeUndefined();
    expect(existsSync(outputDir)).toBe(false);
  });

  test('each command starts in the working folder', async () => {
    const { bash, cwd } = setup();
    await bash('cd /');
    expect((await bash('pwd')).content).toBe(cwd);
    rmSync(cwd, { recursive: true });
    await expect(bash('pwd')).rejects.toThrow('no longer exists');
  });

  test('a failure is reported after the output', async () => {
    const { bash } = setup();
    const command = 'echo no; exit 3';
    expect(await bash(command)).toEqual({
      content: 'no\n[Exit code 3]',
      isError: true,
      view: { kind: 'terminal', command, output: 'no', exitCode: 3 },
    });
    expect((await bash('kill -9 $$')).content).toEndWith('[Ended by SIGKILL]');
    expect((await bash('echo (')).content).toContain('syntax error');
  });

  test.each([
    '系统找不到指定的路径。',
    "'foo' 不是内部或外部命令，也不是可运行的程序",
  ])('CP936 is readable: %s', async (text) => {
    const { encode } = await import('iconv-lite');
    const { bash } = setup({ files: { out: encode(`${text}\r\n`, 'cp936') } });
    expect((await bash('cat out')).content).toBe(text);
  });

  test('bad commands are refused, and a huge time-out is no time-out', async () => {
    const { bash } = setup();
    await expect(bash(' ')).rejects.toThrow('Give a command');
    await expect(bash('a\0')).rejects.toThrow('NUL');
    await expect(bash('#'.repeat(2 ** 17))).rejects.toThrow('128 KiB');
    expect((await bash('#'.repeat(2 ** 17 - 1))).isError).toBeUndefined();
    expect((await bash('sleep 0.05', { timeout: 1e12 })).isError).toBeFalsy();
  });

  test('progress is shown while the command runs', async () => {
    const { bash, cwd } = setup();
    const views = [];
    const progress = (view) => {
      views.push(view);
      Bun.write(join(cwd, 'seen'), '');
    };
    const command = 'seq 3; until [ -e seen ]; do sleep 0.01; done';
    await bash(command, {}, { progress });
    expect(views).toEqual([{ kind: 'terminal', command, output: '1\n2\n3\n' }]);
  });

  test('the model is told the shell, in few bytes', () => {
    const { extension, session } = setup({ shell: 'sh' });
    expect(extension.fixedPrompt(session)).toContain('runs sh;');
    const [{ name, description, input }] = extension.tools;
    const parameters = z.toJSONSchema(input);
    const json = JSON.stringify({ name, description, parameters });
    expect(json.length).toBeLessThanOrEqual(600);
  });

  test('a missing shell fails the call, not the session', async () => {
    const { extension, session, bash } = setup({ shell: 'absent' });
    expect(extension.fixedPrompt(session)).toContain('cannot run');
    await expect(bash('true')).rejects.toThrow('"absent" was not found');
  });
});

describe('ending', () => {
  test.each(['', '>/dev/null 2>&1'])(
    'a child (%s) delays nothing and ends with its own session',
    async (redirect) => {
      const { bash, cwd, extension, session } = setup();
      const result = await bash(
        `sleep 600 ${redirect} & echo $! >pid; echo hi`,
      );
      expect(result.content).toBe('hi');
      const pid = await pidIn(cwd);
      await extension.onSessionEnd({ ...session });
      expect(isRunning(pid)).toBe(true);
      await extension.onSessionEnd(session);
      await ended(pid);
    },
  );

  test.each([
    ['a child', 'sleep 600 & echo $! >pid'],
    ['one deaf to SIGTERM', '(trap "" TERM; sleep 600) & echo $! >pid'],
    ['one in its own group', 'set -m; sleep 600 & echo $! >pid'],
  ])('an interrupt ends %s', async (_, start) => {
    const { bash, cwd } = setup();
    const abort = new AbortController();
    const { signal } = abort;
    const result = bash(`echo so far; ${start}; wait`, {}, { signal });
    const pid = await pidIn(cwd);
    abort.abort();
    expect((await result).content).toMatch(/^so far\n.*\[Interrupted\]$/s);
    await ended(pid);
  });

  test('a time-out ends the tree, after letting it tidy up', async () => {
    const { bash, cwd } = setup();
    const result = await bash(
      'trap "echo tidied; exit" TERM; sleep 600 & echo $! >pid; wait',
      { timeout: 500 },
    );
    expect(result).toMatchObject({
      content: 'tidied\n[Timed out after 500 ms and was ended]',
      isError: true,
    });
    await ended(await pidIn(cwd));
  });

  test('children end on process.exit', async () => {
    const { cwd } = setup();
    const index = join(import.meta.dir, '../../../src/features/shell/index.ts');
    const sandbox = join(index, '../../../platform/sandbox/index.ts');
    const script = `
      const { createShellExtension } = await import(${JSON.stringify(index)});
      const { createSandbox } = await import(${JSON.stringify(sandbox)});
      const { tools } = createShellExtension({ commandEnv: process.env, sandbox: createSandbox({}) }, {});
      const session = { cwd: process.cwd(), resultLimit: 100, permissions: { places: { added: [] }, sandboxScope: {} }, setup: { host: { commandEnv: {} } } };
      session.root = session;
      const { signal } = new AbortController();
      const command = 'sleep 600 & echo $! >pid';
      await tools[0].run({ command }, { session, cwd: session.cwd, signal });
      process.exit(7);`;
    const child = Bun.spawn([process.execPath, '-e', script], { cwd });
    expect(await child.exited).toBe(7);
    await ended(await pidIn(cwd));
  });
});

describe('long output', () => {
  test.each([5000, 400_000])('%d lines: both ends, and a file', async (n) => {
    const { content } = await setup().bash(`seq ${n}; exit 1`);
    expect(content.length).toBeLessThanOrEqual(2000);
    expect(content).toStartWith('1\n2\n');
    expect(content).toEndWith(`\n${n}\n[Exit code 1]`);
    const lines = Array.from({ length: n }, (_, at) => `${at + 1}\n`);
    expect(readFileSync(savedFile(content), 'utf8')).toBe(lines.join(''));
  });

  test.each([
    'yes | head -c 100000000',
    'head -c 150000000 /dev/zero | tr "\\0" y',
  ])('%s: the file is capped', async (flood) => {
    const { content } = await setup().bash(`echo start; ${flood}; echo end`);
    expect(content).toMatch(/^start\ny.*first 16 MiB.*y\n?end$/s);
    expect(statSync(savedFile(content)).size).toBe(16 * 2 ** 20);
  });

  test.each([1000, 100_001])('%d emoji are cut whole', async (count) => {
    const files = { out: `a${'👨‍👩‍👧'.repeat(count)}b` };
    const { content } = await setup({ files }).bash('cat out');
    expect(content).toMatch(/^a(👨‍👩‍👧)+\n\[.*\]\n(👨‍👩‍👧)+b$/u);
  });

  test('a failing disk costs only the file', async () => {
    const { bash } = setup({ files: { output: 'not a folder' } });
    const { content } = await bash('seq 400000');
    expect(content).toMatch(/^1\n.*could not be saved.*400000$/s);
  });

  test.skipIf(process.platform !== 'linux')(
    'no file is left open (needs /proc)',
    async () => {
      const { bash } = setup();
      const openFiles = () => readdirSync('/proc/self/fd').length;
      await bash('true');
      const before = openFiles();
      for (let run = 0; run < 30; run++) await bash('echo hi');
      expect(openFiles()).toBeLessThan(before + 5);
    },
  );
});
