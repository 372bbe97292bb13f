import { fstatSync } from 'node:fs';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { writeErr } from '../../platform/stdio.ts';

export const MAX_INPUT_BYTES = 16 * 1024 * 1024;
/** A parent that means to write to a socket has done so by then. */
const SOCKET_FIRST_BYTE_MS = 50;
const SOCKET_PAUSE_MS = 1000;
const HINT_AFTER_MS = 5000;

/**
 * A shell's pipe is a FIFO, and is read to its end. A program that spawns us
 * passes a socket and often leaves it open, so that one is not waited for. What
 * it sends later joins the running turn.
 */
export class PipedInput {
  #reader: { read(): Promise<{ value?: Uint8Array }> } | undefined;
  /** The read that is under way. It gives nothing at the end of the input. */
  #next: Promise<Uint8Array | undefined> | undefined;
  #size = 0;
  #hasUnused = false;

  /** The prompt and whatever was piped in, together. */
  async after(prompt: string): Promise<string> {
    const piped = await this.#readStart(prompt.trim() !== '');
    const whole = [prompt, piped].filter((text) => text.trim()).join('\n\n');
    if (whole) return whole;
    throw new UsageError('No prompt. Give one as an argument or on stdin.');
  }

  /** Hands later input to `take`, which says whether it could still use it. */
  async follow(take: (text: string) => boolean): Promise<void> {
    // A parent that resets the socket has nothing more to say.
    while (!this.#hasUnused && (await this.#next?.catch(() => undefined))) {
      this.#hasUnused = true;
      const text = await this.#read(false).catch((error) =>
        writeErr(`minicode: ${messageOf(error)}`),
      );
      if (typeof text === 'string' && (!text.trim() || take(text)))
        this.#hasUnused = false;
    }
  }

  warnIfUnused(): void {
    if (this.#hasUnused)
      writeErr('minicode: some input on stdin did not reach the model.');
  }

  async #readStart(hasPrompt: boolean): Promise<string> {
    const stats = fstatSync(0);
    if (stats.isCharacterDevice() || stats.isDirectory()) return '';
    const hint = setTimeout(
      () =>
        writeErr(
          'minicode: waiting for stdin to end. If there is no input, add </dev/null.',
        ),
      HINT_AFTER_MS,
    );
    this.#reader = Bun.stdin.stream().getReader();
    this.#advance();
    const text = await this.#read(!hasPrompt || !stats.isSocket());
    clearTimeout(hint);
    return text;
  }

  #advance(): void {
    this.#next = this.#reader?.read().then(({ value }) => value);
  }

  /** Reads to the end or, unless `patient`, to the first pause. */
  async #read(patient: boolean): Promise<string> {
    const chunks: Uint8Array[] = [];
    while (true) {
      const wait = chunks.length === 0 ? SOCKET_FIRST_BYTE_MS : SOCKET_PAUSE_MS;
      const chunk = await (patient
        ? this.#next
        : Promise.race([this.#next, Bun.sleep(wait)]));
      if (!chunk) break;
      this.#size += chunk.length;
      if (this.#size > MAX_INPUT_BYTES) {
        throw new UsageError(
          'The input on stdin is over the limit of 16 MiB. Save it to a file, and name the file in the prompt.',
        );
      }
      chunks.push(chunk);
      this.#advance();
    }
    if (chunks.length === 0) return '';
    const { decodeText } = await import('../../platform/text.ts');
    return (await decodeText(Buffer.concat(chunks))).text;
  }
}
