import { messageOf } from '../../../platform/errors.ts';
import { freePort } from '../../../platform/free-port.ts';
import type { Environment } from '../../../platform/host.ts';
import type { HttpClient } from '../../../platform/http.ts';
import { withinMs } from '../../../platform/signals.ts';
import { makeTempDir } from '../../../platform/temp.ts';
import { toJson } from '../json.ts';
import type { ModelFile } from './files.ts';
import { runnable, type ServerProgram, serverEnvironment } from './program.ts';
import { type LlamaProcess, spawnServer } from './spawn.ts';
import { tunedEnvironment } from './tuning.ts';

export interface ServerPlan {
  program: ServerProgram;
  env: Environment;
  file: ModelFile;
  window: number;
  /** How many requests it works on at once, each with the whole window. */
  slots?: number;
  /** A private folder in which it saves and restores its slot. */
  stateDir?: string;
  /** More options for the server. */
  options?: readonly string[];
  /** Gets all that the server logs. */
  onOutput?(text: string): void;
}

const POLL_MS = 20;
const DRAIN_MS = 50;
const START_LOG_CHARACTERS = 100_000;
/** A line that the server logs as information, and not as a warning or an error. */
const ROUTINE_LINE = /^[\d.]+ [ID] /;
const HEALTH_LIMIT_MS = 2000;
const KEPT_CHARACTERS = 4000;
const SHOWN_LINES = 12;

/** One run of llama-server, on a free loopback port and with its own key. */
export class LlamaServer {
  readonly origin = `http://127.0.0.1:${freePort()}`;
  readonly key = crypto.randomUUID();
  /** Never rejects. */
  readonly ended: Promise<void>;
  /** Why it no longer runs, for the user. */
  failure: string | undefined;
  /** The beginning of its log, which names its devices and instructions. */
  startLog = '';
  private child: LlamaProcess | undefined;
  private stopped = false;
  private ready = false;

  constructor(
    readonly plan: ServerPlan,
    private readonly http: HttpClient,
  ) {
    this.ended = this.run()
      .catch((error) => `llama-server did not start: ${messageOf(error)}`)
      .then((failure) => {
        this.failure = failure.replaceAll(this.key, '[key]');
      });
  }

  /** Waits until the model is loaded, the server ends or `signal` aborts. */
  async load(
    signal: AbortSignal,
    tell?: (text: string) => void,
  ): Promise<void> {
    if (this.ready) return;
    const { name, bytes } = this.plan.file;
    const began = Date.now();
    const seconds = (): number => Math.floor((Date.now() - began) / 1000);
    tell?.(`Loading ${name} (${(bytes / 1e9).toFixed(1)} GB)…`);
    let next = 5;
    while (!(await this.isHealthy(signal))) {
      if (this.failure || signal.aborted) return;
      if (seconds() >= next) {
        tell?.(`Still loading ${name}: ${seconds()} s`);
        next += Math.min(next, 30);
      }
      await Bun.sleep(POLL_MS);
    }
    this.ready = true;
    tell?.(`Loaded ${name} in ${seconds()} s.`);
  }

  /** Calls one of the server's own routes, with a POST if there is a `body`. */
  async send(
    route: string,
    body?: object,
    signal?: AbortSignal,
  ): Promise<Response> {
    const response = await this.http.fetch(`${this.origin}/${route}`, {
      headers: {
        authorization: `Bearer ${this.key}`,
        'content-type': 'application/json',
      },
      ...(body && { method: 'POST', body: toJson(body) }),
      // The server closes a connection after a stream, without saying that it will.
      keepalive: false,
      signal,
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  async ask<T>(route: string, body?: object, signal?: AbortSignal): Promise<T> {
    return (await this.send(route, body, signal)).json() as Promise<T>;
  }

  /** What is worth saving has been saved, so it gets no time to. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.child?.kill('SIGKILL');
    await this.ended;
  }

  /** Resolves to how it ended. */
  private async run(): Promise<string> {
    const scratch = makeTempDir('llama');
    const program = await runnable(this.plan.program, scratch);
    if (this.stopped) return 'llama-server was stopped.';
    const env = serverEnvironment(program, this.plan.env, scratch);
    const child = spawnServer(
      [program.path, ...this.options()],
      { ...tunedEnvironment(), ...env, LLAMA_API_KEY: this.key },
      scratch,
    );
    this.child = child;
    let output = '';
    const read = async (): Promise<void> => {
      for await (const text of child.stderr.pipeThrough(
        new TextDecoderStream(),
      )) {
        this.plan.onOutput?.(text);
        if (!this.ready && this.startLog.length < START_LOG_CHARACTERS)
          this.startLog += text;
        output = (output + text).slice(-KEPT_CHARACTERS);
      }
    };
    const drained = read();
    const code = await child.exited;
    // A child of the server's may hold the pipe open.
    await Promise.race([drained, Bun.sleep(DRAIN_MS)]);
    const all = Bun.stripANSI(output).trim().split('\n');
    // The first may have lost its beginning.
    const telling = all
      .slice(output.length < KEPT_CHARACTERS ? 0 : 1)
      .filter((line) => !ROUTINE_LINE.test(line));
    const lines = (telling.length > 0 ? telling : all).slice(-SHOWN_LINES);
    return `llama-server ended (${child.signalCode ?? `exit code ${code}`}). Its last output:\n${lines.join('\n')}`;
  }

  private options(): string[] {
    const { file, window, slots = 1, stateDir, options = [] } = this.plan;
    return [
      ['--model', file.path, '--ctx-size', String(window * slots)],
      ['--host', '127.0.0.1', '--port', new URL(this.origin).port],
      // No second cache eats the memory.
      ['--parallel', String(slots), '--cache-ram', '0'],
      ['--jinja', '--no-webui', '--no-slots', '--offline'],
      stateDir ? ['--slot-save-path', stateDir] : [],
      options,
    ].flat();
  }

  private async isHealthy(signal: AbortSignal): Promise<boolean> {
    try {
      const response = await this.http.fetch(`${this.origin}/health`, {
        signal: withinMs(HEALTH_LIMIT_MS, signal),
      });
      await response.text();
      return response.ok;
    } catch {
      return false;
    }
  }
}
