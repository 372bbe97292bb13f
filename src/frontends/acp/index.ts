/**
 * Lets an editor drive minicode over the Agent Client Protocol.
 *
 * threads.ts holds the editor's conversations, each a thread.ts. prompt.ts reads
 * what the editor sends, updates.ts translates the session's events, and
 * permission.ts its questions. stdio.ts keeps stdout for the protocol alone.
 */
import {
  agent,
  type InitializeResponse,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { version } from '../../../package.json';
import { messageOf } from '../../platform/errors.ts';
import { onStopSignal } from '../../platform/signals.ts';
import { NotConfigured } from '../../services/config/endpoint.ts';
import { claimStdio } from './stdio.ts';
import { type AcpOptions, Threads } from './threads.ts';

const INTERNAL_ERROR = -32603;
const NO_MODEL =
  'No model is configured. Run "minicode setup" in a terminal, then start a new thread.';

const GREETING: InitializeResponse = {
  protocolVersion: PROTOCOL_VERSION,
  agentInfo: { name: 'minicode', version },
  authMethods: [],
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { list: {}, close: {} },
  },
};

/** Serves one editor until it closes stdin. */
export async function serveAcp(options: AcpOptions): Promise<void> {
  const threads = new Threads(options);
  const connection = agent({ name: 'minicode' })
    .onRequest('initialize', () => GREETING)
    .onRequest('session/new', ({ params, client }) =>
      explained(async () => {
        const thread = await threads.open(params, client);
        return { sessionId: thread.id, modes: thread.modes };
      }),
    )
    .onRequest('session/load', ({ params, client }) =>
      explained(async () => {
        const thread = await threads.open(params, client, params.sessionId);
        await thread.replay();
        return { modes: thread.modes };
      }),
    )
    .onRequest('session/list', ({ params }) =>
      explained(async () => ({ sessions: await threads.list(params.cwd) })),
    )
    .onRequest('session/close', ({ params }) =>
      explained(() => threads.close(params.sessionId).then(() => ({}))),
    )
    .onRequest('session/prompt', ({ params }) =>
      explained(() => threads.get(params.sessionId).prompt(params.prompt)),
    )
    .onRequest('session/set_mode', ({ params }) =>
      explained(async () => {
        threads.get(params.sessionId).setMode(params.modeId);
        return {};
      }),
    )
    .onNotification('session/cancel', ({ params }) =>
      threads.cancel(params.sessionId),
    )
    .connect(claimStdio());
  onStopSignal(() => connection.close());
  await connection.closed;
  await threads.closeAll();
}

/** Editors show an error's message, where the SDK would put "Internal error". */
async function explained<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new RequestError(
      INTERNAL_ERROR,
      error instanceof NotConfigured ? NO_MODEL : messageOf(error),
    );
  }
}
