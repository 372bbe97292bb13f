import { resolve } from 'node:path';
import type { Extension } from '../agent/extension.ts';
import type { Session } from '../agent/session.ts';
import type { Tool } from '../agent/tool.ts';
import { App } from '../app/app.ts';
import { adoptPlugin } from '../features/plugins/adopt.ts';
import { provideModule } from '../features/plugins/provide.ts';
import {
  rejectClashes,
  type ToolDefinition,
} from '../features/plugins/tool.ts';
import { messageOf, UsageError } from '../platform/errors.ts';
import { Queue } from '../platform/queue.ts';
import { writeErr } from '../platform/stdio.ts';
import type { SessionEvent } from '../protocol/event.ts';
import { emptyTurn, type Report, toReport } from '../protocol/report.ts';
import { createApprovals } from './approvals.ts';
import { type AgentOptions, configure } from './options.ts';
import { keepOnly, OwnTools } from './own-tools.ts';
import { customModel } from './provider.ts';

const MAX_TURNS = 50;

/** The lines of `--output-format stream-json`. The last is the `result`. */
export type AgentEvent =
  Exclude<SessionEvent, { type: 'turn_end' }> | ({ type: 'result' } & Report);

/** A conversation with minicode, inside this process. */
export class Agent {
  private readonly cwd: string;
  private readonly own = new OwnTools();
  private readonly extensions: Extension[];
  private app?: App;
  private session?: Session;
  private closed = false;
  /** Prompts, resets and the close take turns. */
  private readonly queue = new Queue();

  constructor(private readonly options: AgentOptions = {}) {
    const { cwd = '.', tools = [], extensions = [], approve } = options;
    this.cwd = resolve(cwd);
    for (const tool of tools) this.addTool(tool);
    this.extensions = [
      this.own,
      ...(approve ? [createApprovals(approve)] : []),
      ...extensions.map((one) =>
        adoptPlugin(one, (problem) =>
          this.session?.notify(
            'warning',
            `The extension ${one.name} ${problem}`,
          ),
        ),
      ),
    ];
  }

  /** The model learns of it with the next prompt. Throws if it is malformed. */
  addTool<Input>(tool: ToolDefinition<Input>): void {
    this.own.add(tool, this.session?.tools.all ?? []);
  }

  /** Never rejects: a failure is in the result. */
  generate(
    prompt: string,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<Report> {
    return this.queue.add(() => this.run(prompt, signal));
  }

  /** Leaving the loop early interrupts the turn. */
  async *stream(
    prompt: string,
    { signal }: { signal?: AbortSignal } = {},
  ): AsyncGenerator<AgentEvent> {
    const left = new AbortController();
    const stop = AbortSignal.any(
      signal ? [signal, left.signal] : [left.signal],
    );
    const waiting: AgentEvent[] = [];
    let wake = (): void => {};
    const push = (event: SessionEvent | AgentEvent): void => {
      if (event.type !== 'turn_end') waiting.push(event);
      wake();
    };
    const done = this.queue
      .add(() => this.run(prompt, stop, push))
      .then((report) => push({ type: 'result', ...report }));
    try {
      while (true) {
        if (waiting.length === 0)
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        for (const event of waiting.splice(0)) {
          yield event;
          if (event.type === 'result') return;
        }
      }
    } finally {
      left.abort();
      await done;
    }
  }

  /** The next prompt begins a new conversation. */
  resetSession(): Promise<void> {
    return this.queue.add(async () => {
      const { session } = this;
      this.session = undefined;
      if (session) await this.app?.closeSession(session);
    });
  }

  /** Interrupts the turn, and ends background commands and MCP servers. */
  close(): Promise<void> {
    this.closed = true;
    this.session?.interrupt();
    return this.queue.add(async () => {
      const { app } = this;
      this.app = undefined;
      await app?.close();
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private async run(
    prompt: string,
    signal?: AbortSignal,
    listener?: (event: SessionEvent) => void,
  ): Promise<Report> {
    try {
      if (this.closed) throw new UsageError('The agent is closed.');
      if (typeof prompt !== 'string' || !prompt.trim())
        throw new UsageError('The prompt must be text, and not empty.');
      this.session ??= await this.open();
    } catch (error) {
      const reason = error instanceof UsageError ? 'config_error' : 'error';
      return toReport(emptyTurn(reason, messageOf(error)));
    }
    const { session } = this;
    if (signal?.aborted || this.closed)
      return toReport(emptyTurn('interrupted'), session.id);
    const interrupt = (): void => session.interrupt();
    const unsubscribe = session.subscribe(listener ?? printWarning);
    signal?.addEventListener('abort', interrupt);
    const result = await session.run(prompt);
    signal?.removeEventListener('abort', interrupt);
    unsubscribe();
    return toReport(result, session.id);
  }

  private async open(): Promise<Session> {
    const { cwd, options } = this;
    const { provider, builtinTools, approve, maxTurns = MAX_TURNS } = options;
    provideModule('minicode', async () =>
      (await import('./for-plugins.ts')).pluginApi(),
    );
    this.app ??= new App(await configure(options, cwd), this.extensions);
    const { app } = this;
    const session = await app.openSession({
      cwd,
      attended: approve !== undefined,
      maxReplies: maxTurns,
      model:
        typeof provider === 'object'
          ? customModel(provider, app.config)
          : undefined,
    });
    try {
      const builtin = toolsOf(
        app.extensions.filter((one) => !this.extensions.includes(one)),
      );
      rejectClashes(toolsOf(this.extensions), builtin);
      if (builtinTools) keepOnly(builtinTools, builtin, session);
      return session;
    } catch (error) {
      await app.closeSession(session);
      throw new UsageError(messageOf(error));
    }
  }
}

function toolsOf(extensions: readonly Extension[]): Tool[] {
  return extensions.flatMap(({ tools }) => tools ?? []);
}

/** `generate` has no other way to tell of a skipped plugin or server. */
function printWarning(event: SessionEvent): void {
  if (event.type === 'notice' && event.level !== 'info')
    writeErr(`minicode: ${event.text}`);
}
