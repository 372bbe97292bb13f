/** Small tools for passing TCP connections on, in minicode and in the helper. */
import {
  connect,
  createServer,
  type NetConnectOpts,
  type Socket,
} from 'node:net';

const LOOPBACK = ['127.0.0.1', '::1'];
const MAX_HEAD_BYTES = 64 * 1024;

export function dial(options: NetConnectOpts): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...options, allowHalfOpen: true }, () =>
      resolve(socket),
    );
    socket.on('error', reject).setNoDelay(true);
  });
}

/** Tries each address in turn, and rejects as the last one did. */
export async function dialAny(
  [host, ...others]: string[],
  port: number,
): Promise<Socket> {
  const attempt = dial({ host, port });
  return others.length > 0
    ? attempt.catch(() => dialAny(others, port))
    : attempt;
}

export function dialLoopback(port: number): Promise<Socket> {
  return dialAny(LOOPBACK, port);
}

/** Resolves to a way to stop, or to nothing if the address is taken. */
export function listen(
  address: { path: string } | { host: string; port: number },
  onConnection: (socket: Socket) => Promise<void>,
): Promise<(() => void) | undefined> {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy()).setNoDelay(true);
    onConnection(socket).catch(() => socket.destroy());
  });
  return new Promise((resolve) => {
    server.on('error', () => resolve(undefined));
    server.listen(address, () => resolve(() => server.close())).unref();
  });
}

/** As `listen`, at each of the addresses that `localhost` has. */
export async function listenOnLoopback(
  port: number,
  onConnection: (socket: Socket) => Promise<void>,
): Promise<(() => void) | undefined> {
  const [v4, v6] = await Promise.all(
    LOOPBACK.map((host) => listen({ host, port }, onConnection)),
  );
  const stop = (): void => {
    v4?.();
    v6?.();
  };
  if (!v4) stop();
  return v4 && stop;
}

/** Joins two sockets. Each passes on the other's end, and goes when the other has. */
export function splice(a: Socket, b: Socket): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    if (from.destroyed) to.destroy();
    from.on('close', () => to.destroySoon());
    from.pipe(to);
  }
}

/** Reads up to `end`, and leaves the socket paused with the rest unread. */
export function readHead(socket: Socket, end: string): Promise<string> {
  return new Promise((resolve, reject) => {
    let bytes = Buffer.alloc(0);
    const fail = (): void => reject(new Error('the connection ended early'));
    const onData = (chunk: Buffer): void => {
      bytes = Buffer.concat([bytes, chunk]);
      const at = bytes.indexOf(end);
      if (at < 0 && bytes.length > MAX_HEAD_BYTES) socket.destroy();
      if (at < 0) return;
      socket.off('data', onData).off('end', fail).off('close', fail).pause();
      if (at + end.length < bytes.length)
        socket.unshift(bytes.subarray(at + end.length));
      resolve(bytes.toString('latin1', 0, at));
    };
    socket.on('data', onData).on('end', fail).on('close', fail).resume();
  });
}
