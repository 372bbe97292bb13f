import type { OnOutput, PipedProcess } from '../../platform/process.ts';
import { causeIn } from '../code/complaints.ts';

/** More than this within `FLOOD_WINDOW_MS` is a flood. */
const FLOOD_BYTES = 64 * 2 ** 20;
const FLOOD_MESSAGES = 30_000;
const FLOOD_WINDOW_MS = 10_000;
const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
/** How many time-outs long a server may report progress and give no answer. */
const MAX_EXTENSIONS = 6;

/** A language server's process, which is ended when it crashes, hangs or floods. */
export class ServerProcess {
  /** Why it no longer serves, as the end of a sentence that starts with its name. */
  failure: string | undefined;
  readonly #process: PipedProcess;
  readonly #waiters = new Set<(error: Error) => void>();
  #lastWords = '';
  #lastSign = 0;
  #unread = 0;
  #window = { end: 0, bytes: 0, messages: 0 };

  constructor(
    start: (onOutput: OnOutput, onErrors: OnOutput) => PipedProcess,
    onOutput: OnOutput,
    private readonly timeoutMs: number,
  ) {
    this.#process = start(
      (chunk) => {
        this.#unread += chunk.length;
        if (this.#unread > MAX_MESSAGE_BYTES) this.fail('floods its output');
        if (this.#admits(chunk.length, 0)) onOutput(chunk);
      },
      (chunk) => {
        if (this.#admits(chunk.length, 0) && this.#lastWords.length < 100_000)
          this.#lastWords += Buffer.from(chunk).toString();
      },
    );
    void this.#process.exited.then(({ code, signal }) => {
      const how = signal ? `by ${signal}` : `with exit code ${code}`;
      const words = causeIn(this.#lastWords);
      this.fail(`ended ${how}${words && ` (${words})`}`);
    });
  }

  write(bytes: Uint8Array): void {
    if (!this.failure) this.#process.write(bytes);
  }

  /** A whole message has been read. One that `showsWork` holds off the time-out. */
  received(showsWork: boolean): void {
    this.#unread = 0;
    this.#admits(0, 1);
    if (!showsWork) return;
    this.#lastSign = performance.now();
    this.#lastWords = '';
  }

  /** Settles as `work` does, or rejects as soon as the server has failed. */
  async watch<T>(work: Promise<T>): Promise<T> {
    const failed = Promise.withResolvers<never>();
    if (this.failure) failed.reject(new Error(this.failure));
    const began = performance.now();
    const timer = setInterval(() => {
      const now = performance.now();
      const silence = now - Math.max(began, this.#lastSign);
      if (
        silence > this.timeoutMs ||
        now - began > this.timeoutMs * MAX_EXTENSIONS
      )
        this.fail(`gave no answer in ${Math.round((now - began) / 1000)} s`);
    }, this.timeoutMs / 10);
    this.#waiters.add(failed.reject);
    try {
      return await Promise.race([failed.promise, work]);
    } finally {
      clearInterval(timer);
      this.#waiters.delete(failed.reject);
    }
  }

  fail(reason: string): void {
    if (!this.failure) void this.stop(reason);
  }

  stop(reason = 'was stopped'): Promise<void> {
    this.failure ??= reason;
    for (const reject of this.#waiters) reject(new Error(this.failure));
    return this.#process.kill();
  }

  #admits(bytes: number, messages: number): boolean {
    const now = performance.now();
    if (now > this.#window.end)
      this.#window = { end: now + FLOOD_WINDOW_MS, bytes: 0, messages: 0 };
    this.#window.bytes += bytes;
    this.#window.messages += messages;
    if (
      this.#window.bytes > FLOOD_BYTES ||
      this.#window.messages > FLOOD_MESSAGES
    )
      this.fail('floods its output');
    return !this.failure;
  }
}
