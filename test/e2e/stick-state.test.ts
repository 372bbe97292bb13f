import { describe, expect, test } from 'bun:test';
import {
  chmodSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { createHttpClient } from '../../src/platform/http.ts';
import { findModelFiles } from '../../src/services/llm/local/files.ts';
import { shippedServer } from '../../src/services/llm/local/program.ts';
import { LocalRunner } from '../../src/services/llm/local/runner.ts';
import { trimStates } from '../../src/services/llm/local/state-files.ts';
import { vectorWarning } from '../../src/services/llm/local/tuning.ts';
import { executable, greenCopy, machine, until } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';
import { realServer, TEMPLATE, tinyModel } from '../support/tiny-model.ts';

const LLAMA = realServer('llama-server', 'MINICODE_LLAMA_SERVER');
/** The date and a short prompt, in bytes, which are this model's tokens. */
const FEW = 100;

const states = (folder) =>
  [...new Bun.Glob('**/*.state').scanSync(folder)].map((name) =>
    join(folder, name),
  );

/** A stick with the real server, which `before` may stop from starting. */
function stick({ model = tinyModel(), before = '', config = {} } = {}) {
  const log = join(tempDir({ log: '' }), 'log');
  const temp = tempDir();
  const script = `#!/bin/bash\n${before}\nexec ${LLAMA} "$@" 2> >(tee -a ${log} >&2)\n`;
  const folder = greenCopy({
    'models/tiny.gguf': model,
    [shippedServer()]: script,
  });
  chmodSync(join(folder, shippedServer()), 0o755);
  const box = machine({
    config: { smallModel: false, ...config },
    env: { TMPDIR: temp },
  });
  /** The tokens that the server has read since this was last called. */
  const tokensRead = () => {
    const counts = readFileSync(log, 'utf8').matchAll(
      /prompt eval time =.*?\/ *(\d+) tokens/g,
    );
    return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
  };
  const reset = () => writeFileSync(log, '');
  async function ask(text, args = [], options = {}) {
    reset();
    const done = await box.prompt(text, args, {
      executable: executable(folder),
      ...options,
    });
    expect(done.json.result).toStartWith('ok');
    // The log may lag behind the reply.
    const { input_tokens: input, cache_read_tokens: cached } = done.json.usage;
    return { ...done, read: Math.max(tokensRead(), input - cached) };
  }
  return { ...box, folder, temp, ask, tokensRead, reset };
}

describe.skipIf(!LLAMA)(
  'the model on the stick, in a real llama-server',
  () => {
    test('a later start, in any project, reads only what is new', async () => {
      const dated = `{{ strftime_now("%s") }}${TEMPLATE}`;
      const box = stick({ model: tinyModel({ template: dated }) });
      expect((await box.ask('Hi')).read).toBeGreaterThan(4000);
      expect((await box.ask('Hello')).read).toBeLessThan(FEW);
      const cwd = tempDir({ 'AGENTS.md': 'x'.repeat(1000) });
      expect((await box.ask('Hi', [], { cwd })).read).toBeWithin(1000, 1500);
      expect((await box.ask('Hi', [], { cwd })).read).toBeLessThan(FEW);
      expect(readdirSync(box.temp)).toEqual([]);

      const [shared, ...more] = states(join(box.data, 'model-state'));
      expect(more).toEqual([]);
      const tokens = (text) =>
        Buffer.from(
          Int32Array.from(text, (one) => one.charCodeAt(0) + 3).buffer,
        );
      const holds = (text) => readFileSync(shared).includes(tokens(text));
      expect(['minicode,', box.cwd, 'Hello'].map(holds)).toEqual([
        true,
        false,
        false,
      ]);
    });

    test('a state that is damaged, or of another model, is not used', async () => {
      const box = stick({ config: { smallModel: true } });
      await box.ask('Hi');
      const [state] = states(join(box.data, 'model-state'));
      const bytes = readFileSync(state);
      bytes[bytes.length - 100] ^= 1;
      writeFileSync(state, bytes);
      expect((await box.ask('Hi')).read).toBeGreaterThan(300);
      expect((await box.ask('Hi')).read).toBeLessThan(FEW);
      writeFileSync(
        join(box.folder, 'models/tiny.gguf'),
        tinyModel({ strength: 6 }),
      );
      expect((await box.ask('Hi')).read).toBeGreaterThan(300);
    });

    test('--continue does not read the conversation again', async () => {
      const box = stick({ config: { smallModel: true } });
      const { json } = await box.ask('x'.repeat(9000));
      expect((await box.ask('More', ['-c'])).read).toBeLessThan(FEW);
      const [own] = states(box.data).filter((path) =>
        path.includes(json.session_id),
      );
      expect(statSync(own).mode & 0o077).toBe(0);
    });

    test('a conversation that holds a key, or is ephemeral, leaves no state', async () => {
      const apiKey = 'sk-0123456789abcdefghij';
      const box = stick({
        config: { smallModel: true, providers: { openai: { apiKey } } },
      });
      await box.ask('x'.repeat(9000), ['--ephemeral']);
      expect(states(box.data)).toEqual([]);
      await box.ask(`${apiKey} ${'x'.repeat(9000)}`);
      expect(states(join(box.data, 'projects'))).toEqual([]);
    });

    test('other requests, and a larger window, cost a conversation nothing', async () => {
      const { folder } = stick();
      const runner = new LocalRunner(
        findModelFiles(folder),
        { installDir: folder, cwd: folder, env: { PATH: '/usr/bin:/bin' } },
        createHttpClient({ env: {} }),
      );
      const { provider } = await runner.model({});
      const ask = async (cacheKey, text) => {
        const { usage } = await provider.complete({
          system: '',
          messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
          tools: [],
          cacheKey,
          signal: new AbortController().signal,
        });
        return usage.input - usage.cacheRead;
      };
      try {
        const main = 'm'.repeat(2000);
        await ask('main', main);
        await Promise.all([
          ask('child', 'c'.repeat(500)),
          ask(undefined, 's'.repeat(5000)),
        ]);
        expect(await ask('main', `${main}!`)).toBeLessThan(FEW);
        expect(await ask('child', 'c'.repeat(501))).toBeLessThan(FEW);
      } finally {
        await runner.close();
      }
    });

    test('the terminal UI reads the prompt before anything is typed', async () => {
      const box = stick();
      await using ui = terminal(box, [], { program: executable(box.folder) });
      await until(() => states(box.data).length === 2);
      await until(() => box.tokensRead() > 4000);
      expect(ui.text()).not.toContain('Loading');
      ui.type('Hi');
      await ui.waitFor('Hi');
      ui.type('\r');
      await ui.waitFor(/ok[a-h]/);
      ui.child.kill('SIGKILL');
      await until(() =>
        readdirSync(box.temp).every((name) => !/llama|state/.test(name)),
      );
    });

    test('a packed folder is as fast at its first start, and verifies', async () => {
      const box = stick();
      const packed = join(tempDir(), 'packed');
      const marker = join(box.cwd, 'hook-ran');
      const hooks = {
        SessionStart: [
          { hooks: [{ type: 'command', command: `touch ${marker}` }] },
        ],
      };
      const config = join(
        tempDir({ c: JSON.stringify({ smallModel: false, hooks }) }),
        'c',
      );
      const llama = join(box.folder, shippedServer(), '..');
      const model = join(box.folder, 'models/tiny.gguf');
      const { code } = await box.run([
        'pack',
        packed,
        '--model',
        model,
        '--llama',
        llama,
        '--config',
        config,
      ]);
      expect(code).toBe(0);
      expect(await box.exists('hook-ran')).toBe(false);
      expect(states(packed)).toHaveLength(1);
      const options = { executable: executable(packed) };
      expect((await box.run(['verify'], options)).code).toBe(0);
      expect((await box.ask('Hi', [], options)).read).toBeLessThan(300);
    });

    test('a GPU that fails gives way to the CPU, and old builds to plainer options', async () => {
      const box = stick({
        config: { smallModel: true },
        before: `[[ "$*" == *--spec-type* ]] && { echo 'error: invalid argument: --spec-type' >&2; exit 1; }
[[ "$*" == *'--device none'* ]] || { echo 'ggml_vulkan: device lost' >&2; exit 1; }`,
      });
      expect((await box.ask('Hi')).stderr).toMatch(/GPU failed.*device lost/s);
    });
  },
);

test('a build without vector instructions is named', () => {
  const log = (features) =>
    `I system_info: n_threads = 2 | CPU : ${features} |\n`;
  expect(vectorWarning(log('SSE3 = 1'), 'x64')).toContain('without AVX2');
  expect(vectorWarning(log('AVX = 1 | AVX2 = 1'), 'x64')).toBeUndefined();
  expect(vectorWarning('', 'x64')).toBeUndefined();
});

test('the oldest states go when there are too many', () => {
  const root = tempDir({ 'a/1': 'xxxx', 'b/2': 'xxxx', 'b/3': 'xxxx' });
  utimesSync(join(root, 'a/1'), 1, 1);
  trimStates([join(root, 'a'), join(root, 'b')], 8);
  expect(readdirSync(root, { recursive: true }).sort()).toEqual([
    'b',
    'b/2',
    'b/3',
  ]);
});
