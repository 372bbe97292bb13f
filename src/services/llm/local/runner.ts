/**
 * Runs the green folder's models, one at a time, for all sessions.
 *
 * files.ts finds a model, gguf.ts reads its header and window.ts sizes its
 * window. server.ts runs llama-server, which program.ts finds, spawn.ts starts
 * and tuning.ts tunes. Before each request, prompt-cache.ts puts as much of the
 * prompt as it can into the server's slot (slot.ts), from state-files.ts.
 */
import { join } from 'node:path';
import type { HttpClient } from '../../../platform/http.ts';
import type { ProgramSearch } from '../../../platform/program.ts';
import type { AssistantMessage } from '../../../protocol/message.ts';
import { wire } from '../chat/wire.ts';
import { complete, type ModelConnection } from '../complete.ts';
import { type Concessions, noConcessions } from '../concessions.ts';
import { grownTo, hasFilled, tokensNeeded } from '../growing-window.ts';
import type { Model } from '../model.ts';
import { type Endpoint, ModelError, type ModelRequest } from '../provider.ts';
import { isSmall, sizeInName } from '../size.ts';
import { type ModelFile, pickModelFile, SHIPPED_STATES } from './files.ts';
import { estimateParameters, readShape, templateWithoutDate } from './gguf.ts';
import { AbortableLock } from './lock.ts';
import { ExchangeFolder, findServer, type ServerProgram } from './program.ts';
import { PromptCache } from './prompt-cache.ts';
import { LlamaServer } from './server.ts';
import { Slot } from './slot.ts';
import { CPU_ONLY, namesGpu, TUNED_OPTIONS, vectorWarning } from './tuning.ts';
import { firstWindow, machineMemory, windowFor } from './window.ts';

/** A model in the green folder, with the settings that apply to it. */
interface ChosenModel {
  program: ServerProgram;
  file: ModelFile;
  settings: Partial<Endpoint>;
  /** The largest window, in tokens. */
  limit: number;
}

/** What outlasts the runs of a model's server. */
interface ModelState {
  slot: Slot;
  cache: PromptCache;
  concessions: Concessions;
}

/** How long after a failed request a crash may take to show. */
const CRASH_MS = 200;
const REPLY_ROOM = 1536;
/** The server's port changes, and a resumed session must still know its replies. */
const ORIGIN = 'models';
const BAD_OPTION = /invalid argument|error while handling argument/;

export class LocalRunner {
  private readonly schemas: ModelConnection['schemas'] = new WeakMap();
  private server: LlamaServer | undefined;
  private readonly started = new Map<ModelFile, ModelState>();
  private readonly lock = new AbortableLock();
  private folder?: ExchangeFolder;
  private isTuned = true;
  private isCpuOnly = false;
  private isClosed = false;
  private readonly warnings = new Set<string>();
  private readonly untold: string[] = [];

  constructor(
    readonly files: readonly ModelFile[],
    private readonly place: ProgramSearch & { installDir: string },
    private readonly http: HttpClient,
  ) {}

  /** Starts nothing: the first request does. */
  async model(settings: Partial<Endpoint>): Promise<Model> {
    const memory = machineMemory();
    const file = pickModelFile(this.files, settings.model, memory);
    const program = findServer(this.place.installDir, this.place);
    const shape = await readShape(file.path);
    const limit =
      settings.contextWindow ?? windowFor(shape, memory - file.bytes);
    const choice = { program, file, settings, limit };
    return {
      name: file.name,
      contextWindow: limit,
      small: isSmall(
        settings,
        sizeInName(file.name) ?? estimateParameters(shape),
      ),
      provider: { complete: (request) => this.complete(choice, request) },
      local: {
        names: this.files.map(({ name }) => name),
        stream: settings.stream ?? true,
        reasoningEffort: settings.reasoningEffort,
        warnings: () => [...this.warnings],
        release: async (cacheKey, folder) => {
          for (const [its, { cache }] of this.started)
            await cache.release(cacheKey, its === file ? folder : undefined);
        },
        with: (change) => this.model({ ...settings, ...change }),
      },
    };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.server?.stop();
  }

  private async complete(
    choice: ChosenModel,
    request: ModelRequest,
  ): Promise<AssistantMessage> {
    const { file, settings, limit } = choice;
    using _ = await this.lock.acquire(request.signal);
    let window = settings.contextWindow
      ? limit
      : grownTo(
          tokensNeeded(request, REPLY_ROOM),
          firstWindow(file.bytes),
          limit,
        );
    while (!request.signal.aborted && !this.isClosed) {
      const server = await this.serverFor(choice, window, request);
      window = server.plan.window;
      try {
        const reply = await this.send(server, choice, request);
        if (window >= limit || !hasFilled(reply, window)) return reply;
        request.onDelta?.({ kind: 'restart' });
        window = Math.min(window * 2, limit);
      } catch (error) {
        const isOverflow =
          error instanceof ModelError && error.kind === 'overflow';
        if (isOverflow && window < limit) window = Math.min(window * 2, limit);
        else await this.recover(server, error, request);
      }
    }
    const origin = { api: 'chat', host: ORIGIN, model: file.name };
    return { role: 'assistant', parts: [], stop: 'cut', origin };
  }

  private async send(
    server: LlamaServer,
    { file, settings }: ChosenModel,
    request: ModelRequest,
  ): Promise<AssistantMessage> {
    await server.load(request.signal, request.onNotice);
    if (server.failure) throw new Error(server.failure);
    this.warn(vectorWarning(server.startLog));
    if (!request.warmUp)
      for (const text of this.untold.splice(0)) request.onNotice?.(text);
    const { cache, concessions } = this.started.get(file) as ModelState;
    const endpoint: Endpoint = {
      ...settings,
      preset: 'llamacpp',
      api: 'chat',
      baseUrl: `${server.origin}/v1`,
      origin: ORIGIN,
      apiKey: server.key,
      model: file.name,
      stream: settings.stream ?? true,
    };
    const ready = new AbortController();
    const beforeSend = async (body: object): Promise<void> => {
      const hasHistory = await cache.prepare(body, request);
      const isNew = request.messages.every(({ role }) => role === 'user');
      if (request.warmUp && (hasHistory || isNew)) ready.abort();
    };
    const began = performance.now();
    try {
      return await complete(
        {
          endpoint,
          http: this.http,
          wire,
          concessions,
          schemas: this.schemas,
          beforeSend,
        },
        { ...request, signal: AbortSignal.any([request.signal, ready.signal]) },
      );
    } finally {
      cache.spent(request.cacheKey, performance.now() - began);
    }
  }

  /** Throws, unless the server has ended and a plainer start may work. */
  private async recover(
    server: LlamaServer,
    error: unknown,
    { onDelta }: ModelRequest,
  ): Promise<void> {
    await Promise.race([server.ended, Bun.sleep(CRASH_MS)]);
    const { failure, startLog } = server;
    if (!failure) throw error;
    this.server = undefined;
    if (this.isTuned && BAD_OPTION.test(failure)) this.isTuned = false;
    else if (!this.isCpuOnly && namesGpu(startLog)) {
      this.isCpuOnly = true;
      this.warn(`The GPU failed, so the model runs on the CPU.\n${failure}`);
    } else throw new ModelError('fatal', failure);
    onDelta?.({ kind: 'restart' });
  }

  private async serverFor(
    { program, file }: ChosenModel,
    window: number,
    { onNotice }: ModelRequest,
  ): Promise<LlamaServer> {
    const last = this.server;
    if (last?.failure) onNotice?.(last.failure);
    else if (last?.plan.file === file && last.plan.window >= window)
      return last;
    // Only one cache has a conversation in the slot, and it moves to the new server.
    for (const { cache } of this.started.values()) await cache.park();
    await last?.stop();
    this.folder ??= new ExchangeFolder();
    const { folder } = this;
    const options = [
      ...(this.isTuned ? TUNED_OPTIONS : []),
      ...(this.isCpuOnly ? CPU_ONLY : []),
      ...(await templateOptions(file, folder)),
    ];
    const plan = { program, file, window, stateDir: folder.path, options };
    const server = new LlamaServer({ ...plan, env: this.place.env }, this.http);
    this.server = server;
    if (this.isClosed) await server.stop();
    const known = this.started.get(file);
    if (known) known.slot.server = server;
    else {
      const slot = new Slot(server, folder);
      const shipped = join(this.place.installDir, SHIPPED_STATES);
      const cache = new PromptCache(slot, this.lock, shipped);
      this.started.set(file, { slot, cache, concessions: noConcessions() });
    }
    return server;
  }

  /** Each is told once, with a request that someone is watching. */
  private warn(text: string | undefined): void {
    if (!text || this.warnings.has(text)) return;
    this.warnings.add(text);
    this.untold.push(text);
  }
}

async function templateOptions(
  file: ModelFile,
  folder: ExchangeFolder,
): Promise<string[]> {
  const template = await templateWithoutDate(file.path);
  if (!template) return [];
  return [
    '--chat-template-file',
    await folder.write('template.jinja', template),
  ];
}
