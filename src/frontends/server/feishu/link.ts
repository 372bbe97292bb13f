import type { HttpInstance } from '@larksuiteoapi/node-sdk';
import * as z from 'zod';
import { embeddedPath } from '../../../platform/embedded.ts';
import { messageOf } from '../../../platform/errors.ts';
import { socketAgent } from '../../../platform/http/socket-agent.ts';
import {
  createHttpClient,
  type HttpClient,
  type HttpOptions,
} from '../../../platform/http.ts';
import type { Credentials, Health } from './connection.ts';
import { textOfMessage } from './content.ts';
import { post } from './messenger.ts';

const HANDSHAKE_LIMIT_MS = 15_000;
const PONG_LIMIT_SECONDS = 30;
const RESTART_AFTER_MS = 60_000;

export interface Incoming {
  id: string;
  chatId: string;
  user: string;
  /** By Feishu's clock. */
  sentAt: number;
  /** Absent for a picture, a file and the like. */
  text?: string;
}

interface Listener {
  /** The event is acknowledged when this settles, and sent again if it fails. */
  onMessage(message: Incoming): Promise<void>;
  onHealth(health: Health): void;
}

const privateMessage = z.object({
  sender: z.object({
    sender_type: z.literal('user'),
    sender_id: z.object({ open_id: z.string() }),
  }),
  message: z.object({
    message_id: z.string(),
    chat_id: z.string(),
    chat_type: z.literal('p2p'),
    create_time: z.coerce.number(),
    message_type: z.string(),
    content: z.string(),
  }),
});

const socketAddress = z.object({ data: z.object({ URL: z.string() }) });

/** Keeps the SDK's long connection up. Returns the function that ends it. */
export async function openLink(
  network: HttpOptions,
  { address, appId, appSecret }: Credentials,
  { onMessage, onHealth }: Listener,
): Promise<() => void> {
  const { EventDispatcher, WSClient } = await loadSdk();
  const quiet = (): void => {};
  const logger = {
    error: quiet,
    warn: quiet,
    info: quiet,
    debug: quiet,
    trace: quiet,
  };
  const fail = (error: unknown): void =>
    onHealth({ state: 'failed', error: messageOf(error) });
  const eventDispatcher = new EventDispatcher({ logger }).register({
    'im.message.receive_v1': async (event) => {
      const message = incomingOf(event);
      if (message) await onMessage(message);
    },
  });
  let restart: Timer | undefined;
  const route = async (socket: string): Promise<void> => {
    // The SDK reads its `agent` anew for each connection.
    Object.assign(client, { agent: await socketAgent(socket, network) });
  };
  const client = new WSClient({
    appId,
    appSecret,
    domain: address,
    logger: {
      ...logger,
      // A socket that will not open is reported in no other way.
      error: (...words) => {
        if (/ws connect failed|handshake timeout/.test(words.join()))
          fail('The WebSocket cannot be opened. Check the firewall.');
      },
    },
    httpInstance: httpFor(createHttpClient(network), route, fail),
    handshakeTimeoutMs: HANDSHAKE_LIMIT_MS,
    wsConfig: { pingTimeout: PONG_LIMIT_SECONDS },
    onReady: () => onHealth({ state: 'connected' }),
    onReconnected: () => onHealth({ state: 'connected' }),
    onReconnecting: () => onHealth({ state: 'connecting' }),
    // The SDK has used up its own attempts.
    onError: (error) => {
      fail(error);
      restart = setTimeout(
        () => client.start({ eventDispatcher }),
        RESTART_AFTER_MS,
      );
    },
  });
  await client.start({ eventDispatcher });
  return () => {
    clearTimeout(restart);
    client.close({ force: true });
  };
}

/** The executable holds the SDK as source, apart from the rest. */
function loadSdk(): Promise<typeof import('./sdk-parts.ts')> {
  const specifier = Bun.isStandaloneExecutable
    ? embeddedPath('feishu/sdk.mjs')
    : '@larksuiteoapi/node-sdk';
  return import(specifier);
}

/**
 * The long connection makes one kind of request: a POST for its address. Only
 * then is it known which way the socket must take.
 */
function httpFor(
  http: HttpClient,
  route: (socket: string) => Promise<void>,
  report: (error: unknown) => void,
): HttpInstance {
  const request: HttpInstance['request'] = async ({
    url = '',
    data,
    headers,
  }) => {
    try {
      const reply = await post(http, url, data, headers);
      const address = socketAddress.safeParse(reply).data?.data.URL;
      if (address) await route(address);
      return reply as never;
    } catch (error) {
      report(error);
      throw error;
    }
  };
  return { request } as HttpInstance;
}

function incomingOf(event: unknown): Incoming | undefined {
  const { data } = privateMessage.safeParse(event);
  if (!data) return undefined;
  const { message, sender } = data;
  return {
    id: message.message_id,
    chatId: message.chat_id,
    user: sender.sender_id.open_id,
    sentAt: message.create_time,
    text: textOfMessage(message.message_type, message.content),
  };
}
