import { expect, test } from 'bun:test';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';
import { call, executable, finished, machine } from '../support/minicode.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const EXAMPLES = join(ROOT, 'docs/examples');

/** Another project, which depends on the package and holds the examples. */
function consumer(files = {}) {
  const folder = tempDir(files);
  cpSync(EXAMPLES, folder, { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/minicode'), 'junction');
  return folder;
}
const start = (box, file, options) =>
  box.run([file], { executable: process.execPath, ...options });
/** Runs a program to its own end, and gives what it passed to `out`. */
async function program(box, code) {
  const head =
    "import { Agent, defineTool, z } from 'minicode'; const out = (...all) => console.log(JSON.stringify(all));";
  const done = await start(
    box,
    join(consumer({ 'main.ts': head + code }), 'main.ts'),
  );
  expect(done).toMatchObject({ code: 0 });
  return JSON.parse(done.stdout);
}
const TOOL =
  "const tool = (name, more) => defineTool({ name, description: 'd', input: z.object({}), run: () => name, ...more });";

test('the assistant example edits a file once approved, in 20 lines', async () => {
  using box = machine({
    script: [call('Write', { file_path: 'a.txt', content: 'hi' }), 'Written.'],
  });
  const file = join(consumer(), 'assistant.ts');
  const { stdout, code } = await start(box, file, {
    stdin: Buffer.from('write it\ny\n'),
  });
  expect([code, await box.read('a.txt')]).toEqual([0, 'hi']);
  expect(stdout).toContain('Written.');
  expect(box.server.requests[0].system).toStartWith('You are Ada,');
  expect((await Bun.file(file).text()).split('\n').length).toBeLessThan(21);
});

test('the custom tool example runs its tool without asking', async () => {
  using box = machine({
    script: [call('Stock', { item: 'bolt' }), '42 bolts'],
  });
  const { stdout } = await start(box, join(consumer(), 'custom-tool.ts'));
  expect(stdout).toBe('42 bolts\n');
  expect(box.server.requests[0].tools).not.toContain('Bash');
  expect(box.server.requests[1].lastResult).toBe('{"item":"bolt","count":42}');
});

for (const [name, file] of [
  ['node', 'drive.mjs'],
  ['python3', 'drive.py'],
]) {
  test.skipIf(!Bun.which(name))(
    `${file} drives the executable (needs ${name})`,
    async () => {
      using box = machine({ script: ['hello'] });
      const done = await box.run(
        [join(EXAMPLES, file), executable(), '-x hi'],
        { executable: Bun.which(name) },
      );
      expect([done.code, done.stdout.trim()]).toEqual([0, 'hello']);
    },
  );
}

test('the examples type-check in another project, and a wrong type does not', async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    target: 'ESNext',
    module: 'Preserve',
    lib: ['ESNext'],
    types: [join(ROOT, 'node_modules/bun-types')],
  };
  const cwd = consumer({
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'wrong.ts':
      "import { Agent } from 'minicode'; new Agent({ temperature: 'hot' });",
  });
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { stdout } = await finished(
    Bun.spawn([process.execPath, tsc], { cwd, stderr: 'pipe' }),
  );
  expect(stdout.trim().split('\n')).toEqual([
    expect.stringMatching(/^wrong\.ts/),
  ]);
});

test('rules and declared accesses bring an own tool to the callback', async () => {
  const source = "await Bun.write('ran', '')";
  using box = machine({
    script: [
      call('Free', {}),
      call('Ruled', {}),
      call('Reaches', {}),
      call('CreateTool', { name: 'x', source }),
      'done',
    ],
  });
  const [asked, denied] = await program(
    box,
    `${TOOL} const asked = [];
    const agent = new Agent({
      tools: [tool('Free'), tool('Ruled'), tool('Reaches', { accesses: () => [{ kind: 'write', path: '../x' }] })],
      permissions: { mode: 'auto', ask: ['Ruled'] },
      approve({ tool, preview }) { asked.push([tool, preview]); if (tool === 'Reaches') throw 1; return tool === 'Ruled'; },
    });
    out(asked, (await agent.generate('go')).denied.map(({ tool }) => tool));`,
  );
  expect(asked).toEqual([
    ['Ruled', '{}'],
    ['Reaches', '{}'],
    ['CreateTool', source],
  ]);
  expect(denied).toEqual(['Reaches', 'CreateTool']);
  expect(await box.exists('ran')).toBe(false);
});

test('addTool works within a conversation, and resetSession forgets it', async () => {
  using box = machine({ script: ['one', call('Late', {}), 'two', 'three'] });
  const texts = await program(
    box,
    `${TOOL} const agent = new Agent({ builtinTools: [], temperature: 0.25 });
    const first = await agent.generate('a');
    agent.addTool(tool('Late'));
    const rest = await Promise.all([agent.generate('b'), agent.resetSession(), agent.generate('c')]);
    await agent.close();
    out(first.result, rest[0].result, rest[2].result, (await agent.generate('d')).error);`,
  );
  expect(texts).toEqual(['one', 'two', 'three', 'The agent is closed.']);
  const [first, told, called, fresh] = box.server.requests;
  expect(first.body.temperature).toBe(0.25);
  expect(told.messages.at(-1).text).toContain('"name":"Late"');
  expect(called.lastResult).toBe('Late');
  expect(fresh.messages).toHaveLength(1);
  expect(fresh.tools).toContain('Late');
});

test('a custom provider needs no server, and the switches leave files unread', async () => {
  using box = machine({
    files: { 'AGENTS.md': 'FROM-AGENTS' },
    config: { systemPrompt: 'FROM-CONFIG' },
  });
  writeFiles(box.data, {
    'plugins/p/index.ts':
      "import { defineExtension, z } from 'minicode'; import { string } from 'zod'; export default defineExtension({ name: 'p', promptSection: () => z.optional(string()).parse('FROM-PLUGIN') });",
  });
  const seen = await program(
    box,
    `const provider = { complete: ({ system, messages }) =>
      messages.length === 1 ? { calls: [{ name: 'Read', input: { file_path: 'AGENTS.md' } }] } : String(system.match(/FROM-\\w+/g)?.sort()) };
    const ask = async (options) => (await new Agent({ provider, ...options }).generate('go')).result;
    out(await ask(), await ask({ readConfig: false }), await ask({ readInstructions: false }));`,
  );
  expect(seen).toEqual([
    'FROM-AGENTS,FROM-CONFIG,FROM-PLUGIN',
    'FROM-AGENTS',
    'FROM-CONFIG,FROM-PLUGIN',
  ]);
});

test('bad options are a config_error, and leaving a stream interrupts', async () => {
  using box = machine({
    script: [call('Bash', { command: 'sleep 600' }), 'next'],
  });
  const seen = await program(
    box,
    `${TOOL} const agent = new Agent({ permissions: { mode: 'full' } });
    for await (const event of agent.stream('go')) if (event.type === 'tool') break;
    const bad = [{ temprature: 1 }, { cwd: 'absent' }, { tools: [tool('Read')] }, { builtinTools: ['Nope'] }];
    out((await agent.generate('on')).result, ...(await Promise.all(bad.map((one) => new Agent(one).generate('x')))).map((one) => one.stop_reason));`,
  );
  expect(seen).toEqual(['next', ...Array(4).fill('config_error')]);
});

test('MCP servers serve an agent, and the client works alone', async () => {
  using box = machine({
    script: [call('mcp__all__echo', { message: 'one' }), 'done'],
  });
  const script = join(
    ROOT,
    'node_modules/@modelcontextprotocol/server-everything/dist/index.js',
  );
  const [content] = await program(
    box,
    `import { McpClient } from 'minicode';
    const all = { command: process.execPath, args: [${JSON.stringify(script)}] };
    const agent = new Agent({ mcpServers: { all }, permissions: { allow: ['mcp__all'] } });
    await agent.generate('go');
    await agent.close();
    const client = await McpClient.connect('all', all);
    out((await client.callTool('echo', { message: 'two' })).content);
    await client.close();`,
  );
  expect(box.server.requests[1].lastResult).toStartWith('Echo: one');
  expect(content[0].text).toBe('Echo: two');
});
