import { expect, setDefaultTimeout, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';

setDefaultTimeout(60_000);

test('proves the model, names sources and prints no secret', async () => {
  using box = machine({
    script: () => call('ping', { word: 'hello' }),
    config: {
      apiKey: 'SECRET1',
      headers: { 'x-token': 'SECRET2' },
      providers: {
        other: { baseUrl: 'http://a:SECRET3@127.0.0.1/?k=SECRET4' },
      },
    },
  });
  const { stdout, code } = await box.run(['doctor']);
  expect(stdout).toMatch(/ok +tool calls +native/);
  expect(stdout).toContain('From MINICODE_MODEL:');
  expect(stdout).not.toContain('SECRET');
  expect(code).toBe(0);
});

test('still reports when the config is broken', async () => {
  using box = machine({ config: { modle: 'x' } });
  const { stdout, code } = await box.run(['doctor', '--json']);
  const { checks } = JSON.parse(stdout);
  expect(checks[0]).toMatchObject({ name: 'config', status: 'fail' });
  expect(checks.map(({ name }) => name)).toContain('shell');
  expect(code).toBe(1);
});

test.each(['chat', 'responses', 'anthropic'])(
  '%s: a refusal of tools leads to calls in text',
  async (api) => {
    const asText =
      '<tool_call>{"name":"Read","arguments":{"file_path":"a.txt"}}</tool_call>';
    using box = machine({
      files: { 'a.txt': 'CONTENT' },
      config: { api },
      script: [
        {
          status: 400,
          body: { error: { message: 'm does not support tools' } },
        },
        asText,
        'done',
      ],
    });
    expect((await box.prompt('go')).code).toBe(0);
    const { body, raw } = box.server.requests[2];
    expect(body.tools).toBeUndefined();
    expect(raw).toMatch(/<tools>.*<tool_response>.*CONTENT/);
  },
);
