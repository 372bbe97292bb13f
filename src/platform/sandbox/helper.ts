import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../protocol/json.ts';
import type { Exit, Launch, OnOutput, PipedProcess } from '../process.ts';
import { killTree } from '../process-tree.ts';
import type { Backend } from './backends.ts';
import {
  encode,
  type HelperEvent,
  type HelperRequest,
  lines,
  type PortPolicy,
  type SupervisorEvent,
} from './messages.ts';
import type { Plan } from './plan.ts';

const START_MS = 5000;
/** Longer than a tree gets between SIGTERM and SIGKILL. */
const KILL_MS = 3000;

interface Command {
  onOutput: OnOutput;
  onError?: OnOutput;
  exited: PromiseWithResolvers<Exit>;
  killed: PromiseWithResolvers<void>;
  gone: PromiseWithResolvers<void>;
}

/** minicode's end of the line to the process inside a container. */
export class Helper {
  /** Rejects with the backend's words if it cannot start. */
  readonly ready: Promise<void>;
  readonly ended: Promise<void>;
  /** Whether it has a loopback of its own. */
  readonly isolated: boolean;
  alive = true;
  /** Whether no process runs inside, other than the helper. */
  idle = true;
  onIdle?: () => void;
  onUnreachable?: () => void;
  onServers?: (ports: number[]) => void;
  onListen?: (inode: number) => void;
  onRefused?: (port: number) => void;
  readonly #child: Bun.Subprocess<'pipe', 'pipe', 'pipe'>;
  readonly #commands = new Map<number, Command>();
  /** A file with no name, which no command can reach. */
  #policy: number | undefined;
  #bridged = '';
  #lastId = 0;

  constructor(
    readonly backend: Backend,
    readonly plan: Plan,
    folder: string,
    ports: readonly number[] = [],
  ) {
    this.isolated = backend.mechanism === 'mounts';
    if (backend.mechanism === 'landlock') {
      const path = join(folder, crypto.randomUUID());
      this.#policy = openSync(path, 'wx+', 0o600);
      rmSync(path);
    }
    this.#child = Bun.spawn(backend.argv(plan, ports, folder), {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', ...(this.#policy ? [this.#policy] : [])],
    });
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const timer = setTimeout(() => this.killNow(), START_MS);
    this.ready = promise.finally(() => clearTimeout(timer));
    const complaint = this.#readErrors();
    this.ended = this.#listen(resolve).then(async () => {
      reject(new Error((await complaint) || 'it did not start'));
    });
  }

  /** With `onError`, the process is piped: it has an input, and two outputs. */
  start(launch: Launch, onOutput: OnOutput, onError?: OnOutput): PipedProcess {
    if (!this.alive) throw new Error('The sandbox has ended. Try again.');
    const id = ++this.#lastId;
    const command: Command = {
      onOutput,
      onError,
      exited: Promise.withResolvers(),
      killed: Promise.withResolvers(),
      gone: Promise.withResolvers(),
    };
    this.#commands.set(id, command);
    this.idle = false;
    this.#send({ type: 'start', id, launch, piped: onError !== undefined });
    return {
      exited: command.exited.promise,
      gone: command.gone.promise,
      kill: () => this.#kill(id, command),
      killNow: () => this.killNow(),
      write: (bytes) =>
        this.#send({ type: 'input', id, base64: bytes.toBase64() }),
      endInput: () => this.#send({ type: 'input', id }),
    };
  }

  bridgePorts(given: readonly number[]): void {
    const ports = [...new Set(given)].sort();
    if (ports.join() === this.#bridged) return;
    this.#bridged = ports.join();
    this.#send({ type: 'bridge', ports });
  }

  dial(id: string, port: number): void {
    this.#send({ type: 'dial', id, port });
  }

  /** Only the first line is read, so nothing needs truncating. */
  setPolicy(policy: PortPolicy): void {
    if (this.#policy) writeSync(this.#policy, `${JSON.stringify(policy)}\n`, 0);
  }

  /** Ends the helper and everything inside. */
  killNow(): void {
    if (this.alive) killTree(this.#child.pid);
    this.alive = false;
  }

  async #kill(id: number, { killed, gone }: Command): Promise<void> {
    if (!this.#commands.has(id)) return;
    this.#send({ type: 'kill', id });
    const timer = setTimeout(() => this.killNow(), KILL_MS);
    await Promise.race([killed.promise, gone.promise]);
    clearTimeout(timer);
  }

  #send(request: HelperRequest): void {
    const { stdin } = this.#child;
    const write = async (): Promise<unknown> =>
      Promise.all([stdin.write(encode(request)), stdin.flush()]);
    write().catch(() => this.killNow());
  }

  /** Passes on the supervisor's events, and resolves to the last other line. */
  async #readErrors(): Promise<string> {
    let complaint = '';
    for await (const line of lines(this.#child.stderr)) {
      const event = parseJson(line) as SupervisorEvent | undefined;
      if (event?.type === 'listen') this.onListen?.(event.inode);
      else if (event?.type === 'refused') this.onRefused?.(event.port);
      else if (event?.type === 'unreachable') this.onUnreachable?.();
      else complaint = line.trim() || complaint;
    }
    return complaint;
  }

  async #listen(onReady: () => void): Promise<void> {
    try {
      for await (const line of lines(this.#child.stdout)) {
        const event: HelperEvent = JSON.parse(line);
        if (event.type === 'ready') onReady();
        else if (event.type === 'servers')
          this.onServers?.(event.ports.filter(isPort));
        else if (event.type === 'unreachable') this.onUnreachable?.();
        else if (event.type === 'idle')
          this.#setIdle(this.#commands.size === 0);
        else this.#deliver(event);
      }
    } catch {
      // A helper that talks nonsense is ended like one that fell silent.
    }
    this.killNow();
    await this.#child.exited;
    if (this.#policy) closeSync(this.#policy);
    this.#policy = undefined;
    for (const { exited, gone } of this.#commands.values()) {
      exited.resolve({ code: 137, signal: 'SIGKILL' });
      gone.resolve();
    }
    this.#commands.clear();
    this.#setIdle(true);
  }

  #deliver(event: Extract<HelperEvent, { id: number }>): void {
    const command = this.#commands.get(event.id);
    if (!command) return;
    if (event.type === 'output') {
      const sink = (event.isError && command.onError) || command.onOutput;
      sink(Buffer.from(event.base64, 'base64'));
    }
    if ('idle' in event) this.#setIdle(event.idle && this.#commands.size === 1);
    if (event.type === 'exited') command.exited.resolve(event.exit);
    if (event.type === 'killed') command.killed.resolve();
    if (event.type === 'gone') {
      this.#commands.delete(event.id);
      command.gone.resolve();
    }
  }

  #setIdle(idle: boolean): void {
    const wasIdle = this.idle;
    this.idle = idle;
    if (idle && !wasIdle) this.onIdle?.();
  }
}

function isPort(port: number): boolean {
  return Number.isInteger(port) && port > 0 && port < 65_536;
}

/** Starts a helper under the first of the backends that works. */
export async function startHelper(
  backends: readonly Backend[],
  start: (backend: Backend) => Helper,
): Promise<Helper> {
  const failures: string[] = [];
  for (const backend of backends) {
    try {
      const helper = start(backend);
      await helper.ready;
      return helper;
    } catch (error) {
      failures.push(`${backend.kind}: ${(error as Error).message}`);
    }
  }
  const why = failures.join('; ') || 'none is enabled or installed';
  throw new Error(`The command did not run: no sandbox started (${why}).`, {
    cause: why,
  });
}
