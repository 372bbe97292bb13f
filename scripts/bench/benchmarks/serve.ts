import { mkdirSync, readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';

const SESSIONS = 50;

/** What the benchmark uses of the test suite's client. */
interface Server extends AsyncDisposable {
  origin: string;
  token: string;
  child: Bun.Subprocess;
  api(method: string, path: string, body?: object): Promise<{ id: string }>;
  request(method: string, path: string): Promise<Response>;
}

interface Event {
  type: string;
  cursor: number;
  delta?: { text?: string };
}

interface Support {
  serve(box: { spawn(args: string[]): Bun.Subprocess }): Promise<Server>;
  eventsOf(response: Response): AsyncIterable<Event>;
}

export const serveMemory: Benchmark = {
  name: 'serve',
  title: `Peak memory of ${SESSIONS} sessions streaming at once, MiB`,
  rounds: 3,
  alone: true,
  target: atMost(250),
  obstacle: () => (process.platform === 'linux' ? undefined : 'it needs /proc'),
  async measure(agent) {
    const pieces = numbered(1000, 8);
    using model = streamingModel(pieces, SESSIONS);
    await using server = await start(agent, model);
    const turns = Array.from({ length: SESSIONS }, async () =>
      converse(server, await open(server), pieces),
    );
    await Promise.all(turns);
    const status = readFileSync(`/proc/${server.child.pid}/status`, 'utf8');
    return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;
  },
};

export const serveStall: Benchmark = {
  name: 'serve-stall',
  title: "A client's time beside a stalled one, over its time alone",
  rounds: 5,
  alone: true,
  target: atMost(1.25),
  async measure(agent) {
    // Far more than the sockets' buffers and the server's queue hold together.
    const pieces = numbered(1000, 24_000);
    using model = streamingModel(pieces, 1);
    await using server = await start(agent, model);
    const alone = await converse(server, await open(server), pieces);
    const path = await open(server);
    const stalled = await stall(server, path);
    const beside = await converse(server, path, pieces);
    await expectCutOff(stalled);
    return beside / alone;
  },
};

/** Tests have no annotations, and `require` keeps them from the type checker. */
function support(): Support {
  return require('../../../test/support/serve.ts');
}

function numbered(count: number, chars: number): string[] {
  return Array.from({ length: count }, (_, n) => `${n} `.padEnd(chars, '.'));
}

/** Holds its replies until `together` are asked for, then streams them all. */
function streamingModel(
  pieces: string[],
  together: number,
): Bun.Server<undefined> {
  const all = Promise.withResolvers<void>();
  let asked = 0;
  const chunk = (choice: object): string =>
    `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`;
  async function* reply(): AsyncGenerator<string> {
    if (++asked === together) all.resolve();
    await all.promise;
    for (const content of pieces) {
      yield chunk({ delta: { content } });
      await Bun.sleep(1);
    }
    yield `${chunk({ delta: {}, finish_reason: 'stop' })}data: [DONE]\n\n`;
  }
  const headers = { 'content-type': 'text/event-stream' };
  return Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    idleTimeout: 0,
    fetch: () => new Response(reply(), { headers }),
  });
}

function start(agent: Agent, model: Bun.Server<undefined>): Promise<Server> {
  const cwd = join(agent.home, 'serve');
  mkdirSync(cwd, { recursive: true });
  const { interactive, env } = agent.launch(`${model.url}v1`);
  return support().serve({
    spawn: (args) =>
      Bun.spawn([...interactive, ...args], {
        cwd,
        env: { HOME: agent.home, MINICODE_CONTEXT_WINDOW: '128000', ...env },
        stderr: 'pipe',
      }),
  });
}

async function open(server: Server): Promise<string> {
  return `/api/sessions/${(await server.api('POST', '/api/sessions')).id}`;
}

/** The milliseconds until the last piece has come. Throws if an event is lost. */
async function converse(
  server: Server,
  path: string,
  pieces: string[],
): Promise<number> {
  const stream = await server.request('GET', `${path}/events`);
  const began = performance.now();
  await server.api('POST', `${path}/prompts`, { text: 'Count.' });
  let text = '';
  let took = 0;
  let next: number | undefined;
  for await (const { type, cursor, delta } of support().eventsOf(stream)) {
    if (cursor !== (next ?? cursor)) break;
    next = cursor + 1;
    text += delta?.text ?? '';
    if (delta) took = performance.now() - began;
    if (type !== 'turn_end') continue;
    if (text === pieces.join('')) return took;
    break;
  }
  throw new Error('An event was lost.');
}

/** A client that asks for the events, and stops reading at the first byte. */
function stall({ origin, token }: Server, path: string): Promise<Socket> {
  const { host, hostname, port } = new URL(origin);
  const socket = connect(Number(port), hostname);
  socket.write(
    `GET ${path}/events HTTP/1.1\r\nHost: ${host}\r\nAuthorization: Bearer ${token}\r\nConnection: close\r\n\r\n`,
  );
  return new Promise((resolve) =>
    socket.once('data', () => resolve(socket.pause())),
  );
}

async function expectCutOff(socket: Socket): Promise<void> {
  for await (const chunk of socket) {
    if (chunk.includes('turn_end'))
      throw new Error('Every event was kept for the stalled client.');
  }
}
