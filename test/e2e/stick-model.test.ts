import { describe, expect, test } from 'bun:test';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import {
  call,
  executable,
  greenFolder,
  machine,
  until,
} from '../support/minicode.ts';
import { isRunning } from '../support/process.ts';
import { tempDir } from '../support/temp.ts';

const SERVER = `vendor/llama.cpp/${process.platform}-${process.arch}/llama-server`;

/** Loads for a moment, wants its key, and passes requests to the scripted model. */
const STAND_IN = `#!${process.execPath}
const { env, argv, pid } = process;
const key = env.LLAMA_API_KEY;
await Bun.write(env.RECORD, JSON.stringify({ argv, pid, key, tools: env.LLAMA_ARG_TOOLS }));
if (env.CRASH) { console.error('out of memory', key); process.exit(7); }
let polls = 0;
Bun.serve({ hostname: '127.0.0.1', port: argv[argv.indexOf('--port') + 1], async fetch(request) {
  if (request.url.endsWith('/health')) return new Response('', { status: env.STUCK || polls++ < 1 ? 503 : 200 });
  if (request.headers.get('authorization') !== 'Bearer ' + key) return new Response('', { status: 401 });
  if (request.url.includes('/props')) return Response.json({});
  return fetch(env.UPSTREAM + '/chat/completions', { method: 'POST', headers: { 'content-type': 'application/json' }, body: await request.text() });
} });`;

function gguf(window) {
  const key = 'llama.context_length';
  const bytes = Buffer.alloc(40 + key.length);
  bytes.write('GGUF');
  bytes.writeUInt32LE(1, 16);
  bytes.writeUInt32LE(key.length, 24);
  bytes.write(key, 32);
  bytes.writeUInt32LE(4, 32 + key.length);
  bytes.writeUInt32LE(window, 36 + key.length);
  return bytes;
}

function stick({
  script = ['Hello.'],
  files = {},
  env = {},
  mode = 0o755,
} = {}) {
  const folder = tempDir();
  cpSync(greenFolder(), folder, { recursive: true });
  const all = { 'models/Tiny.GGUF': gguf(4000), [SERVER]: STAND_IN, ...files };
  for (const [name, content] of Object.entries(all)) {
    if (!content) continue;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    chmodSync(join(folder, name), mode);
  }
  const record = join(tempDir(), 'record.json');
  const temp = tempDir();
  const box = machine({ script });
  const options = {
    executable: executable(folder),
    env: {
      MINICODE_BASE_URL: undefined,
      MINICODE_MODEL: undefined,
      UPSTREAM: box.server.url,
      RECORD: record,
      TMPDIR: temp,
      ...env,
    },
  };
  return {
    ...box,
    temp,
    ask: (text, args = []) => box.prompt(text, args, options),
    run: (args) => box.run(args, options),
    spawn: (args) => box.spawn(args, options),
    started: () => existsSync(record) && readFileSync(record).length > 0,
    record: () => JSON.parse(readFileSync(record, 'utf8')),
  };
}

describe.skipIf(process.platform === 'win32')(
  'the model on the stick (the stand-in server needs POSIX)',
  () => {
    test('answers with no configuration or run bits, keeps its key and leaves nothing', async () => {
      using box = stick({
        script: [call('Bash', { command: 'env' }), 'Hello.'],
        env: { LLAMA_ARG_TOOLS: 'all', MINICODE_CONTEXT_WINDOW: '32000' },
        mode: 0o644,
      });
      const { stdout, stderr } = await box.run([
        '--permission-mode',
        'full',
        '-p',
        'Hi',
      ]);
      expect(stdout.trim()).toBe('Hello.');
      expect(stderr).toContain('Loading Tiny');
      const { argv, key, pid, tools } = box.record();
      expect(argv).toEqual(
        expect.arrayContaining(['32000', '--jinja', '--offline', '--no-webui']),
      );
      expect(tools).toBeUndefined();
      const sent = JSON.stringify(box.server.requests);
      expect(sent).toContain('UPSTREAM=');
      expect(argv + stderr + sent).not.toContain(key);
      expect(isRunning(pid)).toBe(false);
      expect(readdirSync(box.temp)).toEqual([]);
    }, 60_000);

    test('picks by name among real models, and takes the window from the file', async () => {
      using box = stick({
        files: {
          'models/._Tiny.GGUF': 'litter',
          'models/mmproj-big.gguf': gguf(1),
          'models/big-00001-of-00002.gguf': gguf(3900),
          'models/big-00002-of-00002.gguf': gguf(1),
        },
      });
      expect((await box.ask('Hi', ['--model', 'x'])).json.error).toEndWith(
        'holds: Tiny, big.',
      );
      expect((await box.ask('/model tiny.gguf')).json.result).toContain(
        'now uses Tiny',
      );
      expect((await box.ask('/stream off')).json.result).toContain('is off');
      expect((await box.ask('/help')).json.ok).toBe(true);
      expect(box.started()).toBe(false);
      expect((await box.ask('Hi', ['--tools', 'Read'])).json.result).toBe(
        'Hello.',
      );
      expect(box.record().argv.join(' ')).toContain(
        'big-00001-of-00002.gguf --ctx-size 3900',
      );
    });

    test('says where llama-server belongs', async () => {
      using box = stick({ files: { [SERVER]: undefined } });
      const { json, code } = await box.ask('Hi');
      expect(json.error).toContain(SERVER);
      expect(code).toBe(2);
    });

    test('reports a crash with the last output, less the key', async () => {
      using box = stick({ env: { CRASH: '1' } });
      const { json } = await box.ask('Hi', ['--tools', 'Read']);
      expect(json.error).toEndWith(
        '(exit code 7). Its last output:\nout of memory [key]',
      );
    });

    test('the doctor tries it', async () => {
      using box = stick();
      expect((await box.run(['doctor'])).stdout).toContain(
        'Tiny in models/ replies',
      );
    });

    test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])(
      'ends on %s while loading',
      async (signal) => {
        using box = stick({ env: { STUCK: '1' } });
        await using child = box.spawn(['--tools', 'Read', '-p', 'Hi']);
        await until(box.started);
        const { pid } = box.record();
        expect(isRunning(pid)).toBe(true);
        child.kill(signal);
        await child.exited;
        await until(
          () => !isRunning(pid) && readdirSync(box.temp).length === 0,
        );
      },
    );
  },
);
