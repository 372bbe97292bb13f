import { fstatSync } from 'node:fs';
import { UsageError } from '../../platform/errors.ts';
import { writeErr } from '../../platform/stdio.ts';

export const MAX_INPUT_BYTES = 16 * 1024 * 1024;
/** A parent that means to write to a socket has done so by then. */
const SOCKET_FIRST_BYTE_MS = 50;
const SOCKET_PAUSE_MS = 1000;
const HINT_AFTER_MS = 5000;

/** The prompt and whatever was piped in, together. */
export async function withPipedInput(prompt: string): Promise<string> {
  const piped = await readStdin(prompt.trim() !== '');
  const whole = [prompt, piped].filter((text) => text.trim()).join('\n\n');
  if (whole) return whole;
  throw new UsageError('No prompt. Give one as an argument or on stdin.');
}

/**
 * A shell's pipe is a FIFO, and is read to its end. A program that spawns us
 * passes a socket and often leaves it open, so that one is not waited for.
 */
async function readStdin(hasPrompt: boolean): Promise<string> {
  const stats = fstatSync(0);
  if (stats.isCharacterDevice() || stats.isDirectory()) return '';
  const patient = !hasPrompt || !stats.isSocket();
  const hint = setTimeout(
    () =>
      writeErr(
        'minicode: waiting for stdin to end. If there is no input, add </dev/null.',
      ),
    HINT_AFTER_MS,
  );
  const reader = Bun.stdin.stream().getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  while (true) {
    const wait = size === 0 ? SOCKET_FIRST_BYTE_MS : SOCKET_PAUSE_MS;
    const next = reader.read();
    const chunk = (
      await (patient ? next : Promise.race([next, Bun.sleep(wait)]))
    )?.value;
    if (!chunk) break;
    size += chunk.length;
    if (size > MAX_INPUT_BYTES) {
      throw new UsageError(
        'The input on stdin is over the limit of 16 MiB. Save it to a file, and name the file in the prompt.',
      );
    }
    chunks.push(chunk);
  }
  clearTimeout(hint);
  if (size === 0) return '';
  const { decodeText } = await import('../../platform/text.ts');
  return (await decodeText(Buffer.concat(chunks))).text;
}
