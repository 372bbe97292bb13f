import { writeFileSync } from 'node:fs';
import { type PipedProcess, startPiped, startProcess } from '../process.ts';
import { childIds, hasDescendants, killDescendants } from '../process-tree.ts';
import type { HelperNetwork } from './helper-network.ts';
import { type JailPlan, jail, seal, watch } from './jail.ts';
import { Kernel } from './kernel.ts';
import {
  encode,
  type HelperEvent,
  type HelperRequest,
  lines,
} from './messages.ts';

const TICK_MS = 100;

/** The process that lives in a sandbox and starts its commands. */
export async function helperMain([
  role,
  json,
  ...args
]: string[]): Promise<number> {
  try {
    const settings = JSON.parse(json ?? '');
    if (role === 'call-git' || role === 'run-git') {
      const { callGit, runGit } = await import('./git-relay.ts');
      return await (role === 'call-git'
        ? callGit(settings, args)
        : runGit(settings));
    }
    if (role === 'probe') {
      const { probe } = await import('./probe.ts');
      writeFileSync(1, JSON.stringify(await probe(settings)));
      return 0;
    }
    if (role === 'probe-and-serve')
      await (await import('./probe.ts')).requireWorking(settings);
    if (role === 'jail') jail(settings);
    if (role === 'watch') await watch(settings);
    else await serve(settings, role === 'seal-and-serve');
    return 0;
  } catch (error) {
    console.error((error as Error).message);
    return 1;
  }
}

/** Blocks while minicode is behind, so that a flood is not held in memory. */
function emit(event: HelperEvent): void {
  try {
    writeFileSync(1, encode(event));
  } catch {
    // minicode has ended, as the end of the input is about to show.
  }
}

/** Returns when minicode dies. */
async function serve(plan: JailPlan, mustSeal: boolean): Promise<void> {
  const kernel = process.platform === 'linux' ? new Kernel() : undefined;
  if (kernel && mustSeal) seal(kernel, plan);
  emit({ type: 'ready' });
  const network =
    kernel && plan.isolated && plan.bridge
      ? new (await import('./helper-network.ts')).HelperNetwork(
          kernel,
          plan.bridge,
          (ports) => emit({ type: 'servers', ports }),
        )
      : undefined;
  const commands = new Commands(network);
  if (kernel) commands.actAsInit(kernel);
  for await (const line of lines(Bun.stdin.stream())) {
    const request: HelperRequest = JSON.parse(line);
    if (request.type === 'bridge') await network?.bridgePorts(request.ports);
    else if (request.type === 'dial')
      network?.dial(request.id, request.port).catch(() => {});
    else void commands.handle(request);
  }
  commands.killNow();
}

class Commands {
  readonly #running = new Map<number, PipedProcess & { pid: number }>();
  /** A daemon may run on, though every command has gone. */
  #hasDaemons = false;

  constructor(private readonly network: HelperNetwork | undefined) {}

  /** Adopts orphans, and reaps them: a zombie would still answer `kill -0`. */
  actAsInit(kernel: Kernel): void {
    const WNOHANG = 1;
    kernel.adoptOrphans();
    setInterval(() => {
      if (this.#running.size === 0 && !this.#hasDaemons) return;
      const own = [...this.#running.values()].map(({ pid }) => pid);
      for (const pid of childIds() ?? []) {
        if (!own.includes(pid)) kernel.call('wait4', pid, 0, WNOHANG);
      }
      this.network?.checkServers();
      if (own.length > 0 || childIds()?.length !== 0) return;
      this.#hasDaemons = false;
      emit({ type: 'idle' });
    }, TICK_MS);
  }

  async handle(request: Extract<HelperRequest, { id: number }>): Promise<void> {
    const { id } = request;
    const child = this.#running.get(id);
    if (request.type === 'start') return this.#run(request);
    if (request.type === 'kill') {
      await child?.kill();
      this.network?.checkServers();
      return emit({ type: 'killed', id });
    }
    if (request.base64 === undefined) child?.endInput();
    else child?.write(Buffer.from(request.base64, 'base64'));
  }

  killNow(): void {
    for (const child of this.#running.values()) child.killNow();
    killDescendants();
  }

  async #run({
    id,
    launch,
    piped,
  }: Extract<HelperRequest, { type: 'start' }>): Promise<void> {
    const output = (bytes: Uint8Array, isError?: boolean): void => {
      // Whoever reads that a server is up must be able to reach it.
      this.network?.checkServers();
      emit({ type: 'output', id, base64: bytes.toBase64(), isError });
    };
    try {
      const child = piped
        ? startPiped(launch, output, (bytes) => output(bytes, true))
        : startProcess(launch, output);
      this.#running.set(id, child);
      const exit = await child.exited;
      const idle = process.platform === 'linux' && !hasDescendants();
      this.network?.checkServers();
      if (this.network?.triedToLeave()) emit({ type: 'unreachable' });
      emit({ type: 'exited', id, exit, idle });
      await child.gone;
    } catch (error) {
      output(Buffer.from((error as Error).message), piped);
      emit({ type: 'exited', id, exit: { code: 126 }, idle: false });
    }
    this.#running.delete(id);
    this.#hasDaemons = hasDescendants();
    emit({
      type: 'gone',
      id,
      idle: this.#running.size === 0 && !this.#hasDaemons,
    });
  }
}
