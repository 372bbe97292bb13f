import type { Exit, Launch, OnOutput, RunningProcess } from '../process.ts';
import { killTree } from '../process-tree.ts';
import {
  decode,
  encode,
  type HelperEvent,
  type HelperRequest,
} from './messages.ts';

const START_MS = 5000;
/** Longer than a tree gets between SIGTERM and SIGKILL. */
const KILL_MS = 3000;

interface Command {
  onOutput: OnOutput;
  exited: PromiseWithResolvers<Exit>;
  killed: PromiseWithResolvers<void>;
  gone: PromiseWithResolvers<void>;
}

/** minicode's end of the line to the process inside a sandbox. */
export class Helper {
  /** The locked folders. Rejects with the backend's words if it cannot start. */
  readonly ready: Promise<string[]>;
  readonly ended: Promise<void>;
  alive = true;
  /** Whether no process runs inside, other than the helper. */
  idle = true;
  readonly #child: Bun.Subprocess<'pipe', 'pipe', 'pipe'>;
  readonly #commands = new Map<number, Command>();
  #lastId = 0;

  constructor(argv: string[]) {
    this.#child = Bun.spawn(argv, {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe'],
    });
    const { promise, resolve, reject } = Promise.withResolvers<string[]>();
    const timer = setTimeout(() => this.killNow(), START_MS);
    this.ready = promise.finally(() => clearTimeout(timer));
    this.ended = this.#listen(resolve).then(async () => {
      const words = (await this.#child.stderr.text()).trim();
      reject(new Error(words || 'it did not start'));
    });
  }

  start(launch: Launch, onOutput: OnOutput): RunningProcess {
    if (!this.alive) throw new Error('The sandbox has ended. Try again.');
    const id = ++this.#lastId;
    const command: Command = {
      onOutput,
      exited: Promise.withResolvers(),
      killed: Promise.withResolvers(),
      gone: Promise.withResolvers(),
    };
    this.#commands.set(id, command);
    this.idle = false;
    this.#send({ type: 'start', id, launch });
    return {
      exited: command.exited.promise,
      gone: command.gone.promise,
      kill: () => this.#kill(id, command),
      killNow: () => this.killNow(),
    };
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

  async #listen(onReady: (locked: string[]) => void): Promise<void> {
    try {
      for await (const event of decode<HelperEvent>(this.#child.stdout)) {
        if (event.type === 'ready') onReady(event.locked);
        else this.#deliver(event);
      }
    } catch {
      // A helper that talks nonsense is ended like one that fell silent.
    }
    this.killNow();
    await this.#child.exited;
    this.idle = true;
    for (const { exited, gone } of this.#commands.values()) {
      exited.resolve({ code: 137, signal: 'SIGKILL' });
      gone.resolve();
    }
    this.#commands.clear();
  }

  #deliver(event: Exclude<HelperEvent, { type: 'ready' }>): void {
    const command = this.#commands.get(event.id);
    if (!command) return;
    if (event.type === 'output') {
      command.onOutput(Buffer.from(event.base64, 'base64'));
    }
    if ('idle' in event) this.idle = event.idle && this.#commands.size === 1;
    if (event.type === 'exited') command.exited.resolve(event.exit);
    if (event.type === 'killed') command.killed.resolve();
    if (event.type === 'gone') {
      this.#commands.delete(event.id);
      command.gone.resolve();
    }
  }
}
