import { expect, test } from 'bun:test';
import { TOOLS_AS_TEXT } from '../../../src/services/llm/concessions.ts';
import { chatStream, connect } from './harness.ts';

function fromLlama(request) {
  const reply = chatStream([
    { content: request.body.tools ? 'native' : 'text' },
  ]);
  reply.headers.set('server', 'llama.cpp');
  return reply;
}
const stating = (chat_template_caps) => ({
  routes: { '/props': { chat_template_caps } },
});
const ways = ({ requests }) =>
  requests.map(({ body }) => (body.tools ? 'native' : 'text'));

test.each([
  { supports_tools: true, supports_tool_calls: false },
  { supports_tools: false, supports_tool_calls: true },
])('a template with %j gets tools as text', async (caps) => {
  using named = connect(fromLlama, { preset: 'llamacpp' }, stating(caps));
  using unnamed = connect(fromLlama, {}, stating(caps));
  for (const server of [named, unnamed]) {
    await server.ask();
    await server.ask();
    expect(server.shown('text')).toBe('texttext');
    expect(server.notices).toEqual([TOOLS_AS_TEXT]);
    expect(server.otherRequests).toHaveLength(1);
  }
  expect(ways(named)).toEqual(['text', 'text']);
  expect(ways(unnamed)).toEqual(['native', 'text', 'text']);
});

test.each([
  ['takes tools', stating({ supports_tools: true, supports_tool_calls: true })],
  ['is not described', stating(undefined)],
  ['cannot be asked about', {}],
])(
  'a template that %s is asked about once, and left alone',
  async (_, options) => {
    using server = connect(fromLlama, {}, options);
    await server.ask();
    await server.ask();
    expect(ways(server)).toEqual(['native', 'native']);
    expect(server.otherRequests).toHaveLength(1);
  },
);

test('another server is not asked', async () => {
  using server = connect(['Hi.'], {}, stating({ supports_tools: false }));
  await server.ask();
  expect(ways(server)).toEqual(['native']);
  expect(server.otherRequests).toEqual([]);
});

test('llama.cpp gets a new connection, since it closes one after a stream', async () => {
  using llama = connect(fromLlama);
  using other = connect(() => 'Hi.');
  const kept = [];
  for (const server of [llama, other]) {
    await server.ask();
    await server.ask();
    kept.push(server.requests[1].headers.connection === 'keep-alive');
  }
  expect(kept).toEqual([false, true]);
});
