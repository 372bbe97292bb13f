import { describe, expect, test } from 'bun:test';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { agent } from '../support/agent.ts';
import {
  call,
  executable,
  finished,
  greenFolder,
  machine,
  until,
} from '../support/minicode.ts';

const FULL = ['--permission-mode', 'full'];

function shell(m, line) {
  return finished(
    Bun.spawn(['sh', '-c', line], {
      cwd: m.cwd,
      env: { ...m.env, M: executable() },
      stderr: 'pipe',
    }),
  );
}

describe('output', () => {
  test('only the answer goes to stdout', async () => {
    using m = machine({
      files: { a: 'x' },
      script: [
        {
          text: 'Looking.',
          reasoning: 'hm',
          ...call('Read', { file_path: 'a' }),
        },
        'Done.',
      ],
    });
    const { stdout, stderr, code } = await m.run(['-p', '-v', 'read', 'it']);
    expect({ stdout, code }).toEqual({ stdout: 'Done.\n', code: 0 });
    expect(stderr).toContain('Read a');
    expect(m.server.requests[0].messages[0].text).toEndWith('read it');
    expect(m.server.requests[0].bytes).toBeLessThanOrEqual(5437);
  });

  test('the built-in schemas are those that the source gives', async () => {
    using m = machine({ script: ['Done.'] });
    await m.run(['-p', 'hi']);
    await using source = await agent({ script: ['Done.'] });
    await source.session.run('hi');
    const declared = ({ server }) => JSON.parse(server.requests[0].raw).tools;
    expect(declared(m).length).toBeGreaterThan(5);
    expect(declared(m)).toEqual(declared(source));
  });

  test('json is one line', async () => {
    const usage = { input: 100, output: 5 };
    using m = machine({
      script: [
        { ...call('Think', { thought: 't' }), usage },
        { text: 'a\nb\u2028', usage },
      ],
    });
    const { stdout, json } = await m.prompt('go');
    expect(stdout).toMatch(/^[^\n\u2028]+\n$/);
    expect(json).toEqual({
      ok: true,
      result: 'a\nb\u2028',
      is_error: false,
      stop_reason: 'end_turn',
      num_turns: 2,
      changed_files: [],
      check: null,
      error: null,
      session_id: expect.any(String),
      usage: {
        input_tokens: 200,
        output_tokens: 10,
        cache_read_tokens: 0,
        cache_write_tokens: 0,
      },
      denied: [],
    });
  });

  test('stream-json is an event a line, and ends with the result', async () => {
    using m = machine({ script: [call('Think', { thought: 't' }), 'Done.'] });
    const { stdout } = await m.run(['-p', 'go', '--output-format=stream-json']);
    const events = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events[0]).toMatchObject({ type: 'session', model: 'test' });
    expect(events.flatMap(({ message }) => message?.role ?? [])).toEqual([
      'user',
      'assistant',
      'tool',
      'assistant',
    ]);
    expect(events.at(-1)).toMatchObject({
      type: 'result',
      ok: true,
      result: 'Done.',
    });
  });

  test('a slow reader gets all of a long answer', async () => {
    const answer = '字y'.repeat(100_000);
    using m = machine({
      script: [answer],
      config: { contextWindow: 1_000_000 },
    });
    expect(
      (await shell(m, '"$M" -p go </dev/null | (sleep 0.5; cat)')).stdout,
    ).toBe(`${answer}\n`);
  });

  test("a model's escape codes do not reach the terminal", async () => {
    using m = machine({ script: ['a\x1b]0;title\x07\x1b[2Jb'] });
    expect((await m.run(['-p', 'go'])).stdout).toBe('ab\n');
  });
});

describe('stdin', () => {
  test('a slow pipe and the prompt both reach the model', async () => {
    using m = machine({ script: ['ok'] });
    await shell(m, '(sleep 1.5; echo the log) | "$M" -p explain');
    expect(m.server.requests[0].messages[0].text).toContain(
      'explain\n\nthe log',
    );
  });

  test('a socket that is left open is not waited for', async () => {
    using m = machine({ script: ['ok'] });
    const child = spawn(executable(), ['-p', 'go'], { cwd: m.cwd, env: m.env });
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  test('what a parent writes to the socket is read', async () => {
    using m = machine({ script: ['ok'] });
    const child = spawn(executable(), ['-p', 'go'], { cwd: m.cwd, env: m.env });
    child.stdin.end('the log');
    await once(child, 'exit');
    expect(m.server.requests[0].messages[0].text).toContain('go\n\nthe log');
  });

  test('what a parent writes after the turn has begun joins it', async () => {
    const sawLog = ({ messages }) =>
      messages.some(({ text }) => text?.includes('the log'));
    using m = machine({
      script: (request, n) =>
        sawLog(request) ? 'seen' : call('Think', { thought: `${n}` }),
    });
    const args = ['--max-turns', '5000', '-p', 'go'];
    const child = spawn(executable(), args, { cwd: m.cwd, env: m.env });
    await until(() => m.server.requests.length > 0);
    child.stdin.end('the log');
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect(sawLog(m.server.requests.at(-1))).toBe(true);
  });

  test('endless input is refused', async () => {
    using m = machine({ script: [] });
    expect(await shell(m, 'yes | "$M" -p go')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('16 MiB'),
    });
  });
});

describe('exit codes', () => {
  test('a bad key is 1, at once', async () => {
    using m = machine({
      script: () => ({
        status: 401,
        body: { error: { message: 'Incorrect API key' } },
      }),
    });
    const { code, stderr, json } = await m.prompt('go');
    expect([code, json.stop_reason, json.is_error]).toEqual([1, 'error', true]);
    expect(stderr).toContain(json.error);
    expect(m.server.requests).toHaveLength(1);
  });

  test('a server that is down is 1, with its address', async () => {
    using m = machine({ script: [] });
    await m.server.close();
    const { code, json } = await m.prompt('go');
    expect(code).toBe(1);
    expect(json.error).toContain(new URL(m.server.url).host);
  });

  test.each([
    [['--nope']],
    [['--max-turns', '0']],
    [['--permission-mode', 'x']],
  ])('%j is 2', async (args) => {
    using m = machine({ script: [] });
    const { code, json } = await m.prompt('go', args);
    expect([code, json.stop_reason]).toEqual([2, 'config_error']);
    expect(json.error).toContain(args[0]);
  });

  test('a bad config is 2, with file, line and key', async () => {
    using m = machine({ script: [], config: { temperature: 'hot' } });
    const { code, json } = await m.prompt('go');
    expect(code).toBe(2);
    expect(json.error).toStartWith(
      `${join(m.data, 'config.json')}:1: "temperature"`,
    );
  });

  test("with no model configured, other programs' variables start nothing", async () => {
    using m = machine({ script: [] });
    const env = {
      MINICODE_BASE_URL: '',
      OPENAI_BASE_URL: m.server.url,
      OPENAI_API_KEY: 'k',
    };
    expect((await m.prompt('go', [], { env })).code).toBe(2);
    expect([...m.server.requests, ...m.server.otherRequests]).toEqual([]);
  });

  test('the turn limit is 3', async () => {
    using m = machine({ script: (_, n) => call('Think', { thought: `${n}` }) });
    const { code, json, stderr } = await m.prompt('go', ['--max-turns', '2']);
    expect([code, json.stop_reason, json.num_turns]).toEqual([
      3,
      'max_turns',
      2,
    ]);
    expect(stderr).toContain('--max-turns');
    expect((await m.prompt('go')).json.num_turns).toBe(50);
  });

  test.each(['SIGINT', 'SIGTERM'])(
    '%s is 130, and ends the command',
    async (signal) => {
      using m = machine({
        script: [
          call('Bash', {
            command: 'echo $$ >pid.tmp; mv pid.tmp pid; exec sleep 60',
          }),
        ],
      });
      const child = m.spawn(['-p', 'go', '--output-format', 'json', ...FULL]);
      await until(() => m.exists('pid'));
      child.kill(signal);
      const { code, stdout } = await finished(child);
      expect([code, JSON.parse(stdout).stop_reason]).toEqual([
        130,
        'interrupted',
      ]);
      const pid = Number(await m.read('pid'));
      expect(() => process.kill(pid, 0)).toThrow();
    },
  );
});

describe('the folder', () => {
  test('its manifest has the hash of each file', async () => {
    const manifest = await Bun.file(
      join(greenFolder(), 'manifest.json'),
    ).json();
    expect(manifest.version).toBe(version);
    expect(Object.keys(manifest.files)).toContain('vendor/ripgrep/rg');
    for (const [name, hash] of Object.entries(manifest.files)) {
      expect(
        Bun.SHA256.hash(
          await Bun.file(join(greenFolder(), name)).bytes(),
          'hex',
        ),
      ).toBe(hash);
    }
    expect(spawnSync(executable(), ['-V']).stdout.toString()).toBe(
      `${version}\n`,
    );
  });

  test('--cwd makes the folder, and --model wins', async () => {
    using m = machine({
      script: [call('Write', { file_path: 'a', content: 'x' }), 'ok'],
    });
    await m.run(['-p', 'go', '-d', 'new/dir', '--model', 'other']);
    expect(await m.read('new/dir/a')).toBe('x');
    expect(m.server.requests[0].body.model).toBe('other');
  });

  test("a cloned project's .env, bunfig.toml and config do nothing", async () => {
    using m = machine({
      script: [call('Bash', { command: 'env' }), 'ok'],
      env: { MINICODE_API_KEY: 'sk-of-the-user' },
      files: {
        '.env': 'FROM_DOTENV=1',
        'bunfig.toml': 'preload = ["./run.ts"]',
        'run.ts': 'require("fs").writeFileSync("ran", "")',
        '.minicode/config.json': '{"systemPrompt": "FROM_PROJECT"}',
      },
    });
    await m.prompt('go', FULL);
    const { lastResult, system } = m.server.requests[1];
    expect(lastResult).toContain('PATH=');
    expect(lastResult + system).not.toMatch(/FROM_|sk-of-the-user/);
    expect(await m.exists('ran')).toBe(false);
  });

  test('the demo fixes its bug with no model, and touches nothing here', async () => {
    using m = machine();
    const { stdout, stderr, code } = await m.run(['--demo']);
    expect(code).toBe(0);
    expect(stderr).toMatch(
      /scripted[\s\S]*FAIL: total is 1100[\s\S]*PASS: total is 900/,
    );
    expect(stdout).toContain('PASS: total is 900');
    expect(readdirSync(m.cwd)).toEqual([]);
  });
});

test('"help" prints the help, unless more words make it a prompt', async () => {
  using m = machine({ script: ['Gladly.'] });
  expect((await m.run(['help'])).stdout).toContain('Usage: minicode [');
  expect((await m.run(['help', 'kb'])).stdout).toContain('Usage: minicode kb');
  expect((await m.run(['help', 'me'])).stdout).toBe('Gladly.\n');
});
