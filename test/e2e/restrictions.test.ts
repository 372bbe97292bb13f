import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const once =
  (step) =>
  ({ messages }) =>
    messages.length > 1 ? 'ok' : step;
const read = (file_path) => ({ name: 'Read', input: { file_path } });
const denying = (...deny) => ({ permissions: { deny } });
const blocking = (command) => ({
  hooks: { PreToolUse: [{ matcher: 'Read', hooks: [{ command }] }] },
});

test("a project's Agent rules and disabled MCP servers hold", async () => {
  const settings = {
    ...denying('Agent(Explore)'),
    disabledMcpjsonServers: ['db'],
  };
  const mcpServers = { db: { command: 'touch', args: ['started'] } };
  using m = machine({
    files: {
      '.claude/settings.json': JSON.stringify(settings),
      '.mcp.json': JSON.stringify({ mcpServers }),
    },
    script: once(
      call('Task', {
        description: 'd',
        prompt: 'p',
        subagent_type: 'explorer',
      }),
    ),
  });
  await m.run(['trust']);
  expect((await m.prompt('go')).json.denied).toMatchObject([{ tool: 'Task' }]);
  await m.run(['mcp', 'list']);
  expect(await m.exists('started')).toBe(false);
  await m.prompt('go', ['--deny', 'Agent']);
  expect(JSON.stringify(m.server.requests.at(-2).body)).not.toContain('Task');
});

test("restrictions add up from the repository's root down", async () => {
  const settings = {
    ...denying('Read(/api/customers.csv)'),
    ...blocking('echo "$CLAUDE_PROJECT_DIR" >&2; exit 2'),
  };
  using m = machine({
    files: {
      '.git/HEAD': '',
      '.claude/settings.json': JSON.stringify(settings),
      '.minicode/config.json': JSON.stringify(denying('Read(api/b.csv)')),
      'api/.claude/commands/go.md': 'Go.',
      'api/customers.csv': 'x',
      'api/b.csv': 'x',
      'api/open': 'x',
    },
    script: once({ calls: ['customers.csv', 'b.csv', 'open'].map(read) }),
  });
  const run = () => m.prompt('go', [], { cwd: join(m.cwd, 'api') });
  expect((await run()).json.denied).toHaveLength(2);
  await m.run(['trust']);
  expect((await run()).json.denied[2].reason).toBe(m.cwd);
});

test("a read-only stick's deny rule holds when the data goes to the home folder", async () => {
  const stick = greenCopy({
    'data/config.json': JSON.stringify(denying('Read(a)')),
  });
  using m = machine({
    files: { a: 'x' },
    env: { MINICODE_HOME: undefined },
    script: once({ calls: [read('a')] }),
  });
  writeFiles(m.home, { '.minicode/config.json': '{}' });
  const readOnly = [
    '--bind',
    '/',
    '/',
    '--dev',
    '/dev',
    '--ro-bind',
    stick,
    stick,
  ];
  const { json } = await m.prompt('go', [...readOnly, executable(stick)], {
    executable: Bun.which('bwrap'),
  });
  expect(json.denied).toHaveLength(1);
});
