import { tail } from '../../platform/clip.ts';
import { type SpareWatcher, startWatched } from '../../platform/if-killed.ts';
import {
  type Exit,
  type Launch,
  type OnOutput,
  type PipedProcess,
  startProcess,
} from '../../platform/process.ts';
import type { StartProcess } from '../../platform/sandbox/index.ts';
import type { Filter } from '../../services/secrets/project-secrets.ts';
import { Output } from './output.ts';

const RECENT_CHARS = 4096;

/** In the sandbox, its helper ends what a killed minicode leaves. */
function startOutside(
  launch: Launch,
  onOutput: OnOutput,
  spare: SpareWatcher,
): PipedProcess {
  const [running, callOff] = startWatched(
    launch.env,
    (env) => startProcess({ ...launch, env }, onOutput),
    spare,
  );
  void running.gone.then(callOff);
  return running;
}

function drain(last: Uint8Array, filter: Filter): Uint8Array {
  return Buffer.concat([filter.pass(last), filter.pass()]);
}

/** One command: its processes, its unread output and how it ended. */
export class Job {
  readonly command: string;
  readonly sandboxed: boolean;
  readonly process: PipedProcess;
  readonly hasTerminal: boolean;
  /** Settles when the shell has exited and any stop has run its course. */
  readonly finished: Promise<void>;
  /** It runs in plan mode's sandbox, for which nothing can be opened. */
  isReadOnly = false;
  /** Called after each piece of output. */
  onOutput: ((chunk: Uint8Array) => void) | undefined;
  readonly #outputDir: string;
  #output: Output;
  #exit: Exit | undefined;
  #stop: { reason: string; done: Promise<void> } | undefined;
  #collecting = true;
  #lastTaken = '';
  #limit: { ms: number; timer: Timer } | undefined;

  constructor(
    command: string,
    launch: Launch,
    outputDir: string,
    spare: SpareWatcher,
    startInSandbox?: StartProcess,
    filters: readonly Filter[] = [],
  ) {
    this.sandboxed = startInSandbox !== undefined;
    this.command = command;
    this.hasTerminal = launch.terminal !== undefined;
    this.#outputDir = outputDir;
    this.#output = new Output(outputDir);
    const onOutput: OnOutput = (chunk) => {
      if (!this.#collecting) return;
      this.#output.write(
        filters.reduce((bytes, one) => one.pass(bytes), chunk),
      );
      this.onOutput?.(chunk);
    };
    this.process = startInSandbox
      ? startInSandbox(launch, onOutput)
      : startOutside(launch, onOutput, spare);
    this.finished = this.process.exited.then(async (exit) => {
      this.#output.write(filters.reduce(drain, new Uint8Array()));
      this.#exit = exit;
      await this.#stop?.done;
    });
  }

  get exitCode(): number | undefined {
    return this.#exit?.code;
  }

  get succeeded(): boolean {
    return this.exitCode === 0 && !this.#stop;
  }

  get wasStopped(): boolean {
    return this.#stop !== undefined;
  }

  get status(): string {
    if (this.#stop) return this.#stop.reason;
    if (!this.#exit) return 'Still running';
    const { code, signal } = this.#exit;
    return signal ? `Ended by ${signal}` : `Exit code ${code}`;
  }

  /** Ends the whole tree; `reason` becomes the status. */
  stop(reason: string): Promise<void> {
    this.#stop ??= { reason, done: this.process.kill() };
    return this.#stop.done;
  }

  /** Stops the job if its shell is still running after `ms`. */
  limitTime(ms: number): void {
    const reason = `Timed out after ${ms} ms and was ended`;
    const timer = setTimeout(() => this.stop(reason), ms);
    this.#limit = { ms, timer };
    void this.process.exited.then(() => clearTimeout(timer));
  }

  liftLimit(): void {
    clearTimeout(this.#limit?.timer);
    this.#limit = undefined;
  }

  /** The time that a person takes to answer is not the command's, so its clock starts anew. */
  async withoutLimit<T>(asking: () => Promise<T>): Promise<T> {
    const limit = this.#limit;
    this.liftLimit();
    try {
      return await asking();
    } finally {
      if (limit) this.limitTime(limit.ms);
    }
  }

  /** Drops what its children write from now on, since nobody will read it. */
  stopCollecting(): void {
    this.#collecting = false;
  }

  /** The latest output, even if it has been taken. */
  async recent(): Promise<string> {
    const unread = await this.#output.recent();
    return tail(this.#lastTaken + unread, RECENT_CHARS);
  }

  /** The output since the last call. */
  async take(limit: number, filter?: RegExp): Promise<string> {
    const output = this.#output;
    this.#output = new Output(this.#outputDir);
    if (!this.#exit) this.#output.write(output.holdBack(filter !== undefined));
    const taken = this.#lastTaken + (await output.recent());
    this.#lastTaken = tail(taken, RECENT_CHARS);
    return (await output.render(limit, filter)).trimEnd();
  }
}
