/**
 * Minicode's side of a session's network. It makes every decision: a helper only
 * passes connections on, and a command may have taken it over.
 *
 * A container with a network namespace has a loopback of its own. There its
 * helper listens on the proxy's port and on each port that is in use outside,
 * and hands each connection to the bridge, a Unix socket of minicode's. A port
 * that a command listens on is opened on the host's loopback, and connections go
 * the other way. Without a namespace, commands use the host's loopback directly,
 * and socket-supervisor.ts decides by the `PortPolicy`.
 */
import type { Socket } from 'node:net';
import type { Opening } from '../../protocol/access.ts';
import type { Helper } from './helper.ts';
import type {
  Approver,
  Blocked,
  NetworkReport,
  SandboxOptions,
  SandboxScope,
} from './index.ts';
import { Kernel } from './kernel.ts';
import { type Listener, tcpListeners } from './listeners.ts';
import type { BridgeRequest, PortPolicy } from './messages.ts';
import { valuesOf } from './openings.ts';
import {
  dialLoopback,
  listen,
  listenOnLoopback,
  readHead,
  splice,
} from './sockets.ts';

const DIAL_MS = 10_000;
const MAX_BLOCKED = 20;

interface Server {
  helper: Helper;
  /** Resolves to nothing if the port could not be opened on the host. */
  forwarding: Promise<(() => void) | undefined>;
}

export class Network {
  /** Serves a command's git that needs to write to the repository. */
  onGit?: (socket: string, client: Socket) => Promise<void>;
  readonly #kernel = process.platform === 'linux' ? new Kernel() : undefined;
  readonly #servers = new Map<number, Server>();
  /** The listening sockets of commands that share the host's network. */
  readonly #ownInodes = new Set<number>();
  /** Until its forwarding has stopped, a freed port would pass for a service of the host's. */
  readonly #closing = new Map<number, Promise<void>>();
  readonly #helpers = new Set<Helper>();
  readonly #dialling = new Map<string, (socket: Socket) => void>();
  readonly #sockets = new Set<Socket>();
  readonly #stops: (() => void)[] = [];
  readonly #approvers: Approver[] = [];
  /** What the running commands have asked for, so that each is asked about once. */
  readonly #asked = new Map<string, Promise<boolean>>();
  readonly #blocked = new Map<string, Blocked>();
  readonly #unforwarded = new Set<number>();
  #triedToLeave = false;
  #reserved: readonly number[] = [];
  #proxyOnHost: Promise<void> | undefined;

  constructor(
    private readonly options: SandboxOptions,
    private readonly scope: SandboxScope,
    readonly proxyPort: number,
  ) {}

  async open(bridge: string): Promise<void> {
    this.#reserved = (await this.scope.reservedPorts?.()) ?? [];
    const stop = await listen({ path: bridge }, (socket) =>
      this.#serveBridge(this.#track(socket)),
    );
    if (stop) this.#stops.push(stop);
  }

  /** Follows a helper's servers until it ends. */
  async add(helper: Helper): Promise<void> {
    this.#helpers.add(helper);
    helper.onServers = (ports) => this.#setServers(helper, ports);
    helper.onUnreachable = () => {
      this.#triedToLeave = true;
    };
    helper.onListen = (inode) => this.#ownInodes.add(inode);
    helper.onRefused = (port) => void this.#mayReach(port, undefined, false);
    void helper.ended.then(() => {
      this.#helpers.delete(helper);
      this.#setServers(helper, []);
    });
    if (helper.isolated) return;
    this.#proxyOnHost ??= listenOnLoopback(this.proxyPort, (socket) =>
      this.#serveProxy(this.#track(socket)),
    ).then((stop) => void (stop && this.#stops.push(stop)));
    await this.#proxyOnHost;
  }

  /** Tells each helper which ports are in use outside it, and which are allowed. */
  update(): void {
    const outside = this.#hostListeners();
    const allowed = [this.proxyPort, ...this.#allowedPorts()];
    const mirrored = outside
      .map(({ port }) => port)
      .filter(
        (port) =>
          !this.#reserved.includes(port) &&
          !this.#servers.has(port) &&
          !this.#closing.has(port),
      );
    const policy: PortPolicy = {
      allowed,
      reserved: [...this.#reserved],
      own: outside.flatMap(({ inode }) =>
        this.#ownInodes.has(inode) ? inode : [],
      ),
    };
    for (const helper of this.#helpers) {
      const others = [...this.#servers].flatMap(([port, server]) =>
        server.helper === helper ? [] : port,
      );
      if (helper.isolated)
        helper.bridgePorts([...allowed, ...mirrored, ...others]);
      else helper.setPolicy(policy);
    }
  }

  /** Whether `localhost` at this port leads to a server that a command started. */
  async serves(port: number): Promise<boolean> {
    if (await this.#servers.get(port)?.forwarding) return true;
    const there = this.#hostListeners().filter((one) => one.port === port);
    return (
      there.length > 0 && there.every(({ inode }) => this.#ownInodes.has(inode))
    );
  }

  /** Whether minicode's own use of this port keeps commands from it. */
  withholds(port: number): boolean {
    return (
      this.#reserved.includes(port) && !this.#allowedPorts().includes(port)
    );
  }

  /** Lets `approver` decide on missing openings, until the function that it returns has settled. */
  attend(approver: Approver): () => Promise<void> {
    this.#approvers.push(approver);
    return async () => {
      await Promise.all(this.#asked.values());
      this.#approvers.splice(this.#approvers.indexOf(approver), 1);
      if (this.#approvers.length === 0) this.#asked.clear();
    };
  }

  /** What was refused, and the servers that the host cannot reach, since the last call. */
  async takeReport(): Promise<NetworkReport> {
    await Promise.all([...this.#servers.values()].map((one) => one.forwarding));
    const report = {
      blocked: [...this.#blocked.values()],
      unforwarded: [...this.#unforwarded],
      triedToLeave: this.#triedToLeave,
    };
    this.#triedToLeave = false;
    this.#blocked.clear();
    this.#unforwarded.clear();
    return report;
  }

  close(): void {
    for (const stop of this.#stops) stop();
    for (const helper of this.#helpers) this.#setServers(helper, []);
    for (const socket of this.#sockets) socket.destroy();
  }

  #hostListeners(): Listener[] {
    return this.#kernel ? tcpListeners(this.#kernel) : [];
  }

  #allowedPorts(): number[] {
    return valuesOf(this.scope.openings ?? [], 'port')
      .map(Number)
      .filter((port) => !this.scope.forbids?.('localhost', port));
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on('close', () => this.#sockets.delete(socket));
  }

  #setServers(helper: Helper, ports: readonly number[]): void {
    for (const [port, server] of this.#servers) {
      if (server.helper !== helper || ports.includes(port)) continue;
      this.#servers.delete(port);
      this.#unforwarded.delete(port);
      const closed: Promise<void> = server.forwarding.then((stop) => {
        stop?.();
        if (this.#closing.get(port) === closed) this.#closing.delete(port);
      });
      this.#closing.set(port, closed);
    }
    for (const port of ports.filter((one) => !this.#servers.has(one)))
      this.#servers.set(port, {
        helper,
        forwarding: this.#forward(helper, port),
      });
    this.update();
  }

  /** A command that took the port of a model or an MCP server would be sent their keys. */
  async #forward(
    helper: Helper,
    port: number,
  ): Promise<(() => void) | undefined> {
    await this.#closing.get(port);
    const stop = this.#reserved.includes(port)
      ? undefined
      : await listenOnLoopback(port, async (client) =>
          splice(this.#track(client), await this.#dialInside(helper, port)),
        );
    if (!stop) this.#unforwarded.add(port);
    return stop;
  }

  /** The helper calls back over the bridge, so minicode never opens a path that a command controls. */
  #dialInside(helper: Helper, port: number): Promise<Socket> {
    const id = crypto.randomUUID();
    return new Promise<Socket>((resolve, reject) => {
      this.#dialling.set(id, resolve);
      setTimeout(() => reject(new Error('it did not answer')), DIAL_MS).unref();
      helper.dial(id, port);
    }).finally(() => this.#dialling.delete(id));
  }

  async #serveBridge(socket: Socket): Promise<void> {
    const head = Buffer.from(await readHead(socket, '\n'), 'latin1');
    const request: BridgeRequest = JSON.parse(head.toString());
    if (request.type === 'git')
      return this.onGit?.(String(request.socket), socket);
    if (request.type === 'dialled') {
      const waiting = this.#dialling.get(request.id);
      return waiting ? waiting(socket) : void socket.destroy();
    }
    const port = Number(request.port);
    if (port === this.proxyPort) return this.#serveProxy(socket);
    const target = await this.#dialPort(port);
    if (target) splice(socket, target);
    else socket.destroy();
  }

  async #serveProxy(socket: Socket): Promise<void> {
    const { Refused, serveProxy } = await import('./proxy.ts');
    return serveProxy(socket, {
      options: this.options,
      allowedHosts: () => valuesOf(this.scope.openings ?? [], 'host'),
      forbids: (host, port) => {
        const isDenied = this.scope.forbids?.(host, port) ?? false;
        if (isDenied)
          this.#note({
            opening: { type: 'host', value: host },
            state: 'forbidden',
          });
        return isDenied;
      },
      request: (opening, via) => this.#request(opening, via, true),
      dialPort: async (port, via) => {
        const target = await this.#dialPort(port, via);
        if (!target) throw new Refused(`port ${port} of this computer`);
        return target;
      },
    });
  }

  /** Resolves to nothing if the port is not allowed. */
  async #dialPort(port: number, via?: string): Promise<Socket | undefined> {
    const server = this.#servers.get(port);
    if (server) return this.#dialInside(server.helper, port);
    const isOpen =
      (await this.serves(port)) || (await this.#mayReach(port, via, true));
    return isOpen ? dialLoopback(port) : undefined;
  }

  async #mayReach(
    port: number,
    via: string | undefined,
    isHeld: boolean,
  ): Promise<boolean> {
    if (this.#allowedPorts().includes(port)) return true;
    const opening: Opening = { type: 'port', value: String(port) };
    const isForbidden = this.scope.forbids?.('localhost', port);
    if (!isForbidden && !this.#reserved.includes(port))
      return this.#request(opening, via, isHeld);
    this.#note({ opening, via, state: isForbidden ? 'forbidden' : 'reserved' });
    return false;
  }

  /** `isHeld`: the connection waits for the answer, so after a yes there is nothing to report. */
  #request(
    opening: Opening,
    via: string | undefined,
    isHeld: boolean,
  ): Promise<boolean> {
    const approver = this.#approvers.at(-1);
    if (!approver) {
      this.#note({ opening, via, state: 'unasked' });
      return Promise.resolve(false);
    }
    const key = JSON.stringify(opening);
    const answer =
      this.#asked.get(key) ??
      approver(opening, via).then((isAllowed) => {
        if (isAllowed) this.update();
        if (!isAllowed || !isHeld)
          this.#note({ opening, via, state: isAllowed ? 'opened' : 'refused' });
        return isAllowed;
      });
    this.#asked.set(key, answer);
    return answer;
  }

  #note(blocked: Blocked): void {
    if (this.#blocked.size < MAX_BLOCKED)
      this.#blocked.set(JSON.stringify(blocked.opening), blocked);
  }
}
