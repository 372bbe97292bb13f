import { PassThrough, Writable } from 'node:stream';
import {
  createMessageConnection,
  type Message,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';
import type { OnOutput } from '../../platform/process.ts';
import type { ServerProcess } from './process.ts';

/** The protocol's messages, however they reach the server. */
export interface LspConnection {
  process: ServerProcess;
  request<T>(method: string, params: object): Promise<T>;
  notify(method: string, params: object): void;
}

export type StartServer = (onOutput: OnOutput) => ServerProcess;
/** Takes the server's notifications and requests, and returns the answer to a request. */
export type OnMessage = (method: string, params: never) => unknown;

/** The codes by which a server asks to be asked again. */
const TRY_AGAIN = [-32800, -32801, -32802];
const MAX_TRIES = 20;
const RETRY_MS = 100;

export function connect(
  start: StartServer,
  onMessage: OnMessage,
): LspConnection {
  const input = new PassThrough();
  const process = start((chunk) => input.write(chunk));
  const output = new Writable({
    write(chunk, _encoding, done) {
      process.write(chunk);
      done();
    },
  });
  const reader = new StreamMessageReader(input);
  reader.partialMessageTimeout = 0;
  const rpc = createMessageConnection(
    reader,
    new StreamMessageWriter(output),
    undefined,
    {
      messageStrategy: {
        handleMessage(message: Message & { method?: string }, next) {
          process.received(
            !message.method || /progress|publish|status/i.test(message.method),
          );
          return process.failure ? undefined : next(message);
        },
      },
    },
  );
  rpc.onRequest((method, params) => onMessage(method, params as never) ?? null);
  rpc.onNotification(
    (method, params) => void onMessage(method, params as never),
  );
  // The library takes this notification for itself, unless it is named.
  rpc.onNotification(
    '$/progress',
    (params) => void onMessage('$/progress', params as never),
  );
  rpc.onError(() =>
    process.fail('does not speak the Language Server Protocol'),
  );
  rpc.listen();
  return {
    process,
    async request<T>(method: string, params: object): Promise<T> {
      for (let tries = 1; ; tries++) {
        try {
          return await process.watch(rpc.sendRequest<T>(method, params));
        } catch (error) {
          const { code = 0 } = error as { code?: number };
          if (!TRY_AGAIN.includes(code) || tries === MAX_TRIES) throw error;
          await Bun.sleep(RETRY_MS * tries);
        }
      }
    },
    notify(method, params) {
      void rpc.sendNotification(method, params).catch(() => {});
    },
  };
}
