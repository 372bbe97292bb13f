import type { Exit, Launch } from '../process.ts';

/** To the helper. */
export type HelperRequest =
  /** With `piped`, the process has an input, and its errors stay apart from its output. */
  | { type: 'start'; id: number; launch: Launch; piped?: boolean }
  | { type: 'kill'; id: number }
  /** Without `base64`, the input ends. */
  | { type: 'input'; id: number; base64?: string }
  /** The ports of the container's loopback that lead out to minicode. */
  | { type: 'bridge'; ports: number[] }
  | { type: 'dial'; id: string; port: number };

/** From the helper, which a command may have taken over: it names no pid. */
export type HelperEvent =
  | { type: 'ready' }
  | { type: 'output'; id: number; base64: string; isError?: boolean }
  | { type: 'killed'; id: number }
  /** `idle`: no process is left in the whole sandbox. */
  | { type: 'exited'; id: number; exit: Exit; idle: boolean }
  | { type: 'gone'; id: number; idle: boolean }
  /** The last daemon has ended. */
  | { type: 'idle' }
  /** A program has tried to connect out by itself. */
  | { type: 'unreachable' }
  /** The ports that commands listen on. */
  | { type: 'servers'; ports: number[] };

/** From the supervisor of a container without namespaces, on stderr. */
export type SupervisorEvent =
  | { type: 'listen'; inode: number }
  | { type: 'refused'; port: number }
  | { type: 'unreachable' };

/** What the supervisor goes by. `own` has the inodes of the session's listening sockets. */
export interface PortPolicy {
  allowed: number[];
  reserved: number[];
  own: number[];
}

/** The first line of a connection to the bridge. */
export type BridgeRequest =
  | { type: 'port'; port: number }
  | { type: 'dialled'; id: string }
  | { type: 'git'; socket: string };

export function encode(
  message: HelperRequest | HelperEvent | SupervisorEvent | BridgeRequest,
): string {
  return `${JSON.stringify(message)}\n`;
}

export async function* lines(
  stream: ReadableStream<Uint8Array>,
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of stream) {
    const found = decoder.decode(chunk, { stream: true }).split('\n');
    found[0] = rest + found[0];
    rest = found.pop() ?? '';
    yield* found;
  }
}
