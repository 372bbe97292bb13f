import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Kernel } from './kernel.ts';
import { tcpListeners } from './listeners.ts';
import { type BridgeRequest, encode } from './messages.ts';
import { dial, dialLoopback, listenOnLoopback, splice } from './sockets.ts';

/** The helper's end of the network, in a container that has a loopback of its own. */
export class HelperNetwork {
  /** The ports that lead out to minicode, each with a way to stop. */
  readonly #bridged = new Map<number, () => void>();
  #reported = '';
  #isBinding = false;
  #unrouted = 0;

  constructor(
    private readonly kernel: Kernel,
    private readonly bridge: string,
    private readonly onServers: (ports: number[]) => void,
  ) {}

  /** A port that a command has taken is left to it. */
  async bridgePorts(ports: readonly number[]): Promise<void> {
    for (const [port, stop] of this.#bridged) {
      if (ports.includes(port)) continue;
      stop();
      this.#bridged.delete(port);
    }
    const missing = ports.filter((port) => !this.#bridged.has(port));
    this.#isBinding = true;
    await Promise.all(
      missing.map(async (port) => {
        const stop = await listenOnLoopback(port, async (client) =>
          splice(client, await this.#callOut({ type: 'port', port })),
        );
        if (stop) this.#bridged.set(port, stop);
      }),
    );
    this.#isBinding = false;
  }

  /** Connects minicode to a command's server. */
  async dial(id: string, port: number): Promise<void> {
    const outside = await this.#callOut({ type: 'dialled', id });
    await dialLoopback(port).then(
      (server) => splice(outside, server),
      () => outside.destroy(),
    );
  }

  /** Reports the ports that commands listen on, if they have changed. */
  checkServers(): void {
    if (this.#isBinding) return;
    const all = new Set(tcpListeners(this.kernel).map(({ port }) => port));
    const ports = [...all].filter((port) => !this.#bridged.has(port)).sort();
    if (ports.join() === this.#reported) return;
    this.#reported = ports.join();
    this.onServers(ports);
  }

  /** Whether a connection or a name look-up has found no way out since the last call. */
  triedToLeave(): boolean {
    const rows = readFileSync('/proc/net/snmp', 'latin1')
      .split('\n')
      .map((row) => row.split(' '));
    const counter = (name: string): number => {
      const at = rows.findIndex((row) => row.includes(name));
      return Number(rows[at + 1]?.[rows[at]?.indexOf(name) ?? 0] ?? 0);
    };
    const before = this.#unrouted;
    this.#unrouted = counter('OutNoRoutes') + counter('NoPorts');
    return this.#unrouted > before;
  }

  async #callOut(request: BridgeRequest): Promise<Socket> {
    const socket = await dial({ path: this.bridge });
    socket.write(encode(request));
    return socket;
  }
}
