import { expect, setDefaultTimeout, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';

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

const CHINESE = { LANG: 'zh_CN.UTF-8' };

test('reports in Chinese, in columns, and keeps its JSON English', async () => {
  using box = machine({
    script: () => call('ping', { word: 'hello' }),
    env: CHINESE,
  });
  const { stdout } = await box.run(['doctor']);
  expect(stdout).toContain(
    `正常  模型         test（${box.server.url}）回复正常`,
  );
  expect(stdout).toContain('正常  工具调用     原生');
  expect(stdout).toContain('来自 MINICODE_MODEL：');
  expect((await box.run(['doctor', '--json'])).stdout).not.toMatch(
    /\p{sc=Han}/u,
  );
});

test.each([
  [{ status: 401, body: 'a - b' }, '返回 401：a - b - 未发送 API 密钥'],
  [{ status: 402, body: 'pay' }, '返回 402：pay - 配额或余额已用完。'],
  [
    { status: 404, body: 'no model' },
    '返回 404：no model - 请检查模型名称 "test"。',
  ],
  [{ status: 404 }, '返回 404：（无内容） - 请检查 "baseUrl"'],
  [{ status: 407, body: 'who' }, '请在 HTTP_PROXY 中写入'],
  [
    { status: 429, body: 'wait', headers: { 'retry-after': '600' } },
    '返回 429：wait 请在 10 分钟后重试。',
  ],
  [{ status: 200, body: '<html>' }, '有响应，但不是模型的回复。 请检查'],
])('explains %j in Chinese', async (step, words) => {
  using box = machine({ script: () => step, env: CHINESE });
  expect((await box.run(['doctor'])).stdout).toContain(words);
});

test('explains a redirect in Chinese', async () => {
  using other = startModelServer([]);
  const step = { status: 307, headers: { location: other.url } };
  using box = machine({ script: () => step, env: CHINESE });
  const { stdout } = await box.run(['doctor']);
  expect(stdout).toContain(`重定向到 ${other.url}，未跟随。`);
});
