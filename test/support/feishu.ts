import { until } from './minicode.ts';

export const APP = {
  appId: 'cli_0123456789abcdef',
  appSecret: 'the-app-secret-0123456789',
};

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const number = (field, n) => [field << 3, ...varint(n)];
function bytes(field, value) {
  const data = Buffer.from(value);
  return [(field << 3) | 2, ...varint(data.length), ...data];
}

/** A protobuf frame. Method 0 is control, 1 is data. */
function frame(sequence, method, headers, payload) {
  return Buffer.from([
    ...number(1, sequence),
    ...number(2, 0),
    ...number(3, 1),
    ...number(4, method),
    ...Object.entries(headers).flatMap(([key, value]) =>
      bytes(5, [...bytes(1, key), ...bytes(2, value)]),
    ),
    ...bytes(8, JSON.stringify(payload)),
  ]);
}

/** The last value of each field. */
function fieldsOf(data) {
  let at = 0;
  const next = () => {
    const byte = data[at++];
    return byte < 128 ? byte : (byte & 127) + 128 * next();
  };
  const fields = {};
  while (at < data.length) {
    const [tag, value] = [next(), next()];
    const hasLength = (tag & 7) === 2;
    fields[tag >> 3] = hasLength ? data.subarray(at, at + value) : value;
    if (hasLength) at += value;
  }
  return fields;
}

/** Feishu's side of the long connection and of sending. Use with `using`. */
export function startFeishu({ tls, socketHost } = {}) {
  const timing = {
    PingInterval: 120,
    ReconnectCount: -1,
    ReconnectInterval: 0.1,
    ReconnectNonce: 0,
  };
  const sockets = new Set();
  const acknowledged = new Map();
  const unread = [];
  const requests = [];
  let token = 'token-0';
  let sequence = 0;
  // Far from this machine's clock, which must not matter.
  let clock = 1_000_000;

  async function answer(request, path) {
    const body = await request.json();
    requests.push({ path, body });
    if (path === '/open-apis/im/v1/messages') {
      if (request.headers.get('authorization') !== `Bearer ${token}`)
        return { code: 99991663, msg: 'Invalid access token' };
      unread.push({
        chat: body.receive_id,
        text: JSON.parse(body.content).text,
      });
      return { code: 0, data: { create_time: String(++clock) } };
    }
    if ((body.AppSecret ?? body.app_secret) !== APP.appSecret)
      return { code: 514, msg: 'auth failed' };
    if (path !== '/callback/ws/endpoint')
      return { code: 0, tenant_access_token: token, expire: 7200 };
    const URL = `${tls ? 'wss' : 'ws'}://${socketHost ?? `127.0.0.1:${server.port}`}/ws?fpid=1&device_id=1&service_id=1`;
    return { code: 0, data: { URL, ClientConfig: timing } };
  }

  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    tls,
    async fetch(request) {
      if (server.upgrade(request)) return;
      const reply = await answer(request, new URL(request.url).pathname);
      return Response.json(reply, { status: reply.code ? 400 : 200 });
    },
    websocket: {
      open: (socket) => void sockets.add(socket),
      close: (socket) => void sockets.delete(socket),
      message(socket, data) {
        const { 1: id, 4: method, 8: payload } = fieldsOf(data);
        if (method === 1) acknowledged.set(id, JSON.parse(payload).code);
        else socket.send(frame(0, 0, { type: 'pong' }, timing));
      },
    },
  });

  return {
    origin: `${tls ? 'https' : 'http'}://127.0.0.1:${server.port}`,
    requests,
    sockets,
    unread,
    /** Delivers a message, and waits for its acknowledgement. */
    async say(user, text, more = {}) {
      await until(() => sockets.size > 0);
      const id = ++sequence;
      const message = {
        message_id: `om_${id}`,
        chat_id: `oc_${user}`,
        chat_type: 'p2p',
        create_time: String(++clock),
        message_type: 'text',
        content: JSON.stringify({ text }),
        ...more,
      };
      const event = {
        schema: '2.0',
        header: {
          event_id: `event-${id}`,
          event_type: 'im.message.receive_v1',
        },
        event: {
          sender: { sender_type: 'user', sender_id: { open_id: user } },
          message,
        },
      };
      const headers = {
        type: 'event',
        message_id: `frame-${id}`,
        sum: '1',
        seq: '0',
        trace_id: 'trace',
      };
      [...sockets].at(-1).send(frame(id, 1, headers, event));
      await until(() => acknowledged.has(id));
      if (acknowledged.get(id) !== 200)
        throw new Error('The event was refused.');
      return message;
    },
    /** The next text that was sent to `user`. */
    async hear(user) {
      const find = () => unread.findIndex(({ chat }) => chat === `oc_${user}`);
      await until(() => find() >= 0);
      return unread.splice(find(), 1)[0].text;
    },
    expireToken() {
      token += '0';
    },
    drop() {
      for (const socket of sockets) socket.terminate();
      sockets.clear();
    },
    [Symbol.dispose]: () => void server.stop(true),
  };
}
