import type { Exit, Launch } from '../process.ts';

/** To the helper. */
export type HelperRequest =
  { type: 'start'; id: number; launch: Launch } | { type: 'kill'; id: number };

/** From the helper, which a command may have taken over: it names no pid. */
export type HelperEvent =
  /** `locked`: those of the plan that really are. It comes before any command. */
  | { type: 'ready'; locked: string[] }
  | { type: 'output'; id: number; base64: string }
  | { type: 'killed'; id: number }
  /** `idle`: no process is left in the whole sandbox. */
  | { type: 'exited'; id: number; exit: Exit; idle: boolean }
  | { type: 'gone'; id: number; idle: boolean };

export function encode(message: HelperRequest | HelperEvent): string {
  return `${JSON.stringify(message)}\n`;
}

export async function* decode<Message>(
  stream: ReadableStream<Uint8Array>,
): AsyncGenerator<Message> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of stream) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}
