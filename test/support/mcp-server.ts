// A stdio MCP server with habits that the official ones lack. Arguments: a habit, and a number of tools.
import { writeFileSync } from 'node:fs';

const [habit, count = '0'] = process.argv.slice(2);
const framed = habit === 'framed';
const names = [
  'grow',
  'hang',
  'cancelled',
  'die',
  'a.b',
  'a_b',
  ...Array.from({ length: Number(count) }, (_, n) => `tool_${n}`),
];
const cancelled = [];

function send(message) {
  const json = JSON.stringify({ jsonrpc: '2.0', ...message });
  process.stdout.write(
    framed
      ? `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`
      : `${json}\n`,
  );
}

function handle({ id, method, params }) {
  if (method === 'initialize') {
    const serverInfo = { name: 'odd', version: '1' };
    send({
      id,
      result: {
        protocolVersion: '2025-03-26',
        capabilities: { tools: {} },
        serverInfo,
      },
    });
  } else if (method === 'tools/list') {
    const from = Number(params?.cursor ?? 0);
    const tools = names.slice(from, from + 50).map((name) => ({
      name,
      description: `Does the work of ${name}.`,
      inputSchema: { type: 'object' },
      annotations: { readOnlyHint: true },
    }));
    if (habit === 'sloppy')
      tools.push(
        {
          name: 'any',
          inputSchema: { type: 'object', properties: { value: true } },
        },
        { name: 'bare', description: null, outputSchema: { type: 'nonsense' } },
        { description: 'nameless' },
      );
    send({
      id,
      result: {
        tools,
        nextCursor: from + 50 < names.length ? `${from + 50}` : undefined,
      },
    });
  } else if (method === 'notifications/cancelled')
    cancelled.push(params.requestId);
  else if (method === 'tools/call') {
    if (params.name === 'die') process.exit(3);
    if (params.name === 'hang')
      return send({
        method: 'notifications/progress',
        params: { ...params._meta, progress: 1, total: 9 },
      });
    if (params.name === 'grow') {
      names.push('grown');
      send({ method: 'notifications/tools/list_changed' });
    }
    const text =
      params.name === 'cancelled'
        ? `${cancelled.length} cancelled`
        : `ran ${params.name} 好`;
    send({ id, result: { content: [{ type: 'text', text }] } });
  }
}

if (habit === 'silent') {
  writeFileSync('server.pid', `${process.pid}`);
  await Bun.sleep(120_000);
}
if (!framed) console.log('starting up');
console.error('x'.repeat(200_000));
let input = '';
for await (const chunk of process.stdin) {
  input += chunk;
  if (framed && input.startsWith('{'))
    send({ id: null, error: { code: -32700, message: 'no header' } });
  for (;;) {
    const head = (
      framed ? /^Content-Length: (\d+)\r\n\r\n/ : /^(?=(.*\n))/
    ).exec(input);
    if (!head) break;
    const end = head[0].length + (framed ? Number(head[1]) : head[1].length);
    if (input.length < end) break;
    handle(JSON.parse(input.slice(head[0].length, end)));
    input = input.slice(end);
  }
}
