import type { HttpClient } from '../../../platform/http.ts';
import type { ProgramSearch } from '../../../platform/program.ts';
import type { AssistantMessage } from '../../../protocol/message.ts';
import { createProvider } from '../index.ts';
import type { Model } from '../model.ts';
import {
  type Endpoint,
  ModelError,
  type ModelRequest,
  type Provider,
} from '../provider.ts';
import { isSmall, sizeInName } from '../size.ts';
import { type ModelFile, pickModelFile } from './files.ts';
import { estimateParameters, readShape } from './gguf.ts';
import { findServer } from './program.ts';
import { LlamaServer, type ServerPlan } from './server.ts';
import { machineMemory, windowFor } from './window.ts';

/** The settings that apply to a model in the green folder. */
type LocalSettings = Partial<Endpoint> & { contextWindow?: number };

/** How long after a failed request a crash may take to show. */
const CRASH_MS = 200;

/** Runs the green folder's models, one at a time, for all sessions. */
export class LocalRunner {
  private server: LlamaServer | undefined;
  private readonly providers = new WeakMap<
    LlamaServer,
    Map<LocalSettings, Provider>
  >();

  constructor(
    readonly files: readonly ModelFile[],
    private readonly place: ProgramSearch & { installDir: string },
    private readonly http: HttpClient,
  ) {}

  /** Starts nothing: the first request does. */
  async model(settings: LocalSettings): Promise<Model> {
    const memory = machineMemory();
    const file = pickModelFile(this.files, settings.model, memory);
    const program = findServer(this.place.installDir, this.place);
    const shape = await readShape(file.path);
    const window =
      settings.contextWindow ?? windowFor(shape, memory - file.bytes);
    const plan = { program, file, window, env: this.place.env };
    return {
      name: file.name,
      contextWindow: window,
      small: isSmall(
        settings,
        sizeInName(file.name) ?? estimateParameters(shape),
      ),
      provider: {
        complete: (request) => this.complete(plan, settings, request),
      },
      local: {
        names: this.files.map(({ name }) => name),
        stream: settings.stream ?? true,
        with: (change) => this.model({ ...settings, ...change }),
      },
    };
  }

  async close(): Promise<void> {
    await this.server?.stop();
  }

  private async complete(
    plan: ServerPlan,
    settings: LocalSettings,
    request: ModelRequest,
  ): Promise<AssistantMessage> {
    const server = this.serverFor(plan, request);
    await server.load(request.signal, request.onNotice);
    try {
      if (server.failure) throw new Error(server.failure);
      return await this.providerFor(server, settings).complete(request);
    } catch (error) {
      await Promise.race([server.ended, Bun.sleep(CRASH_MS)]);
      if (!server.failure) throw error;
      if (this.server === server) this.server = undefined;
      throw new ModelError('fatal', server.failure);
    }
  }

  private serverFor(plan: ServerPlan, request: ModelRequest): LlamaServer {
    const last = this.server;
    if (last?.failure) request.onNotice?.(last.failure);
    else if (last?.plan.file === plan.file) return last;
    void last?.stop();
    this.server = new LlamaServer(plan, this.http);
    return this.server;
  }

  /** A provider remembers what its server cannot do, so it is kept. */
  private providerFor(server: LlamaServer, settings: LocalSettings): Provider {
    const known = this.providers.get(server) ?? new Map();
    const endpoint: Endpoint = {
      ...settings,
      preset: 'llamacpp',
      api: 'chat',
      baseUrl: `${server.origin}/v1`,
      apiKey: server.key,
      model: server.plan.file.name,
      stream: settings.stream ?? true,
    };
    const provider = known.get(settings) ?? createProvider(endpoint, this.http);
    this.providers.set(server, known.set(settings, provider));
    return provider;
  }
}
