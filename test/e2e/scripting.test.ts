import { expect, test } from 'bun:test';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';

test.each([
  'sessions show none',
  'kb search',
  'workflow run none',
  'mcp list --bad',
])('%s --json fails in one line of JSON', async (words) => {
  using box = machine();
  const { stdout, code } = await box.run([...words.split(' '), '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    2,
    { ok: false, error: expect.any(String) },
  ]);
});

test('a prompt that starts with a subcommand is shown in quotes', async () => {
  using box = machine();
  const { stderr } = await box.run(['update', 'the', 'readme']);
  expect(stderr).toContain('minicode "update the readme"');
});

test('an unknown slash command reaches no model, but a path does', async () => {
  using box = machine({ script: ['Yes.'] });
  expect(await box.prompt('/dif')).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining('no command /dif') },
  });
  expect((await box.prompt('/src/a.ts is broken')).json.result).toBe('Yes.');
});

test('a slash command reports the usage and refusals of its turn', async () => {
  using box = machine({
    files: {
      'w.yaml':
        'name: w\nsteps:\n  - { type: agent, prompt: go }\n  - { type: assert, that: "false" }\n',
    },
    script: [call('Write', { file_path: 'a', content: 'a' }), 'Refused.'],
  });
  const { json, code } = await box.prompt('/workflow w.yaml', [
    '--permission-mode',
    'ask',
  ]);
  expect([code, json.denied.length]).toEqual([1, 1]);
  expect(json.usage.input_tokens).toBeGreaterThan(0);
  expect(json.session_id).toBeString();
});

test('a shared folder says which folder to create', async () => {
  using box = machine({ env: { MINICODE_HOME: undefined } });
  await box.run(['pack', 'team', '--shared'], {
    executable: executable(greenCopy()),
  });
  const { stderr } = await box.run(['trust'], {
    executable: executable(`${box.cwd}/team`),
  });
  expect(stderr).toMatch(/\.minicode does not exist\. Create /);
});
