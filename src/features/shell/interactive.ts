/** Commands that have a terminal: the model's, and the user's own. */
import type { UserTerminal } from '../../agent/terminal.ts';
import type { Job } from './job.ts';

export const MODEL_TERMINAL = { cols: 160, rows: 50 };
/** Silence after an unfinished line, which is most likely a prompt. */
const PROMPT_MS = 200;
/** Silence after a whole line. */
const QUIET_MS = 3000;
const LONGEST_WAIT_MS = 10_000;
/** A command that ends sooner never takes over the screen. */
const HAND_OVER_MS = 300;

/** Resolves when the program seems to wait for input, or has ended. */
export async function settle(job: Job, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const end = (): void => resolve();
  const limit = setTimeout(end, LONGEST_WAIT_MS);
  let quiet = setTimeout(end, QUIET_MS);
  job.onOutput = (chunk) => {
    const text = Bun.stripANSI(Buffer.from(chunk).toString());
    if (!text) return;
    clearTimeout(quiet);
    quiet = setTimeout(end, /[\r\n]$/.test(text) ? QUIET_MS : PROMPT_MS);
  };
  signal.addEventListener('abort', end);
  await Promise.race([promise, job.finished]);
  signal.removeEventListener('abort', end);
  job.onOutput = undefined;
  clearTimeout(quiet);
  clearTimeout(limit);
}

/** A line gets its Enter. A control key, such as `\u0003` or `^C`, is sent alone. */
export function keysFor(text: string): Uint8Array {
  const control = /^\^([A-Z[\\])$/.exec(text)?.[1];
  if (control) return Uint8Array.of(control.charCodeAt(0) - 64);
  const keys = text.replace(/\r?\n/g, '\r');
  const isWhole = /\p{Cc}$/u.test(keys) || keys.startsWith('\x1b');
  return Buffer.from(isWhole ? keys : `${keys}\r`);
}

/** Joins the user's terminal to the job until it ends. Resolves to whether it came to that. */
export async function handOver(
  job: Job,
  terminal: UserTerminal,
): Promise<boolean> {
  const early: Uint8Array[] = [];
  job.onOutput = (chunk) => early.push(chunk);
  await Promise.race([job.finished, Bun.sleep(HAND_OVER_MS)]);
  const isRunning = job.exitCode === undefined;
  if (isRunning) {
    await terminal.passThrough(job.process.write, async (print) => {
      early.splice(0).forEach(print);
      job.onOutput = print;
      await job.finished;
    });
  }
  job.onOutput = undefined;
  return isRunning;
}
