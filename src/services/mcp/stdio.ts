import { delimiter, isAbsolute, parse, resolve } from 'node:path';
import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { printable, tail } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Environment } from '../../platform/host.ts';
import { startWatched } from '../../platform/if-killed.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import {
  endTree,
  jobObjects,
  killTree,
  mayEndTree,
} from '../../platform/process-tree.ts';
import {
  findProgram,
  isProgram,
  windowsVariable,
} from '../../platform/program.ts';
import { throughCmd } from '../../platform/quoting.ts';
import { parseJson } from '../../protocol/json.ts';
import { Deframer, type Framing, frame } from './framing.ts';
import { asStrings, type McpServerConfig } from './server-config.ts';

const KEPT_STDERR_CHARS = 600;
/** How long a server has to leave by itself once its input has ended. */
const LEAVE_MS = 200;
const DRAIN_MS = 50;

/** Unlike the SDK's, it speaks both framings and ends the server's whole tree. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly output = new Deframer();
  /** Whether the server has sent any message. */
  heard = false;
  private stderr = '';
  private fault?: string;
  private child?: Bun.Subprocess<'pipe', 'pipe', 'pipe'>;
  private closing?: Promise<void>;

  constructor(
    private readonly config: McpServerConfig,
    private readonly place: { cwd: string; env: Environment },
    readonly framing: Framing,
  ) {}

  get started(): boolean {
    return this.child !== undefined;
  }

  /** What the server left to explain a failure. */
  get lastWords(): string {
    return [this.fault, printable(this.stderr).trim()]
      .filter(Boolean)
      .join(' ');
  }

  async start(): Promise<void> {
    const { command = '', args = [] } = this.config;
    const cwd = resolve(this.place.cwd, this.config.cwd ?? '');
    const env = { ...this.place.env, ...asStrings(this.config.env) };
    const argv = [locate(command, cwd, env), ...args.map(String)];
    const launch = throughCmd({ argv, cwd, env });
    const [child, callOff] = startWatched(launch.env, (marked) =>
      Bun.spawn(launch.argv, {
        cwd,
        env: marked,
        stdio: ['pipe', 'pipe', 'pipe'],
        detached: process.platform !== 'win32',
        windowsHide: true,
        windowsVerbatimArguments: launch.verbatim,
      }),
    );
    this.child = child;
    process.on('exit', this.killNow);
    const drained = Promise.allSettled([
      this.read(child.stdout),
      this.drain(child.stderr),
    ]);
    void child.exited.then(async (code) => {
      if (!this.closing) this.fault = `It exited with code ${code}.`;
      await Promise.race([drained, Bun.sleep(DRAIN_MS)]);
      await this.close();
      callOff();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    try {
      await this.child?.stdin.write(
        frame(JSON.stringify(message), this.framing),
      );
      await this.child?.stdin.flush();
    } catch {
      // The server is gone; its exit fails the request, and says more.
    }
  }

  close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  private readonly killNow = (): void => {
    if (this.child) killTree(this.child.pid);
  };

  private async end(): Promise<void> {
    const { child } = this;
    if (child) {
      // Without a Job Object, Windows finds a tree only through its living root.
      if (process.platform !== 'win32' || jobObjects()) {
        await Promise.try(() => child.stdin.end()).catch(() => {});
        if (this.heard) await Promise.race([child.exited, Bun.sleep(LEAVE_MS)]);
      }
      if (mayEndTree(child)) await endTree(child.pid);
      process.off('exit', this.killNow);
    }
    this.onclose?.();
  }

  private async read(stream: ReadableStream<Uint8Array>): Promise<void> {
    try {
      for await (const chunk of stream) {
        for (const text of this.output.push(chunk)) this.receive(text);
        // The answer to `initialize` may never come: start again in its framing.
        if (this.output.sawHeader && this.framing === 'newline' && !this.heard)
          void this.close();
      }
    } catch (error) {
      this.fault = messageOf(error);
      await this.close();
    }
  }

  private receive(text: string): void {
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(parseJson(text));
    } catch {
      // Many servers print banners and logs among their messages.
      return;
    }
    this.heard = true;
    this.onmessage?.(message);
  }

  private async drain(stream: ReadableStream<Uint8Array>): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of stream) {
      this.stderr = tail(
        this.stderr + decoder.decode(chunk, { stream: true }),
        KEPT_STDERR_CHARS,
      );
    }
  }
}

function locate(command: string, cwd: string, env: Environment): string {
  const endings =
    process.platform === 'win32' ? ['.exe', '.cmd', '.bat', ''] : [''];
  const path = /[\\/]/.test(command)
    ? endings.map((ending) => resolve(cwd, command + ending)).find(isProgram)
    : findOnPath(command, cwd, env);
  if (path) return path;
  throw new Error(
    `The program "${command}" was not found. Give its path in "command", and its arguments in "args".`,
  );
}

/**
 * A clone must not stand in for a program. But the home folder is no clone, and
 * the user chose an active Python environment, wherever it lies.
 */
function findOnPath(
  command: string,
  cwd: string,
  env: Environment,
): string | undefined {
  const project = realPath(cwd);
  const home = env.HOME ?? env.USERPROFILE;
  const isHome = home !== undefined && isInside(project, realPath(home));
  const active = [env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((one) =>
    one ? realPath(one) : [],
  );
  const given =
    process.platform === 'win32'
      ? windowsVariable(env, 'PATH')?.replaceAll('"', '')
      : env.PATH;
  const folders = (given ?? '').split(delimiter).filter((folder) => {
    if (!isAbsolute(folder)) return false;
    const real = realPath(folder);
    return (
      isHome ||
      !isInside(project, real) ||
      active.some((one) => isInside(one, real))
    );
  });
  return findProgram(command, {
    env: { PATH: folders.join(delimiter) },
    cwd: parse(project).root,
  });
}
