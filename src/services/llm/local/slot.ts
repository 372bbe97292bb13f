import { decodeEvents } from '../openai-events.ts';
import { ModelError, type ModelRequest } from '../provider.ts';
import type { ExchangeFolder } from './program.ts';
import type { LlamaServer } from './server.ts';
import { fetchState, modelFingerprint, storeState } from './state-files.ts';

/** Stands for the first user message, to show where a template puts it. */
const MARK = 'MINICODE_FIRST_MESSAGE';

/**
 * llama-server's one slot: the tokens that it has read, and what it computed
 * for them. The server saves and restores it as a file in its temp folder.
 */
export class Slot {
  private fingerprint?: string;
  private storing: Promise<unknown> = Promise.resolve();

  /** `server` is replaced when the same model is started again. */
  constructor(
    public server: LlamaServer,
    private readonly folder: ExchangeFolder,
  ) {}

  /** Resolves to the name of a new file. */
  async save(signal?: AbortSignal): Promise<string> {
    const filename = this.newFile();
    try {
      await this.server.ask('slots/0?action=save', { filename }, signal);
      return filename;
    } catch (error) {
      this.discard(filename);
      throw error;
    }
  }

  async restore(filename: string): Promise<void> {
    await this.server.ask('slots/0?action=restore', { filename });
  }

  sizeOf(filename: string): number {
    return Bun.file(this.folder.pathOf(filename)).size;
  }

  discard(filename: string): void {
    this.folder.remove(filename);
  }

  /** Moves a saved file to `folder` in the background, as the state of `prompt`. */
  store(filename: string, folder: string, prompt = ''): void {
    this.storing = this.storing
      .then(() =>
        storeState(this.folder.pathOf(filename), folder, this.keyFor(prompt)),
      )
      .finally(() => this.discard(filename))
      // A full or absent stick only makes the next start slower.
      .catch(() => {});
  }

  async flush(): Promise<void> {
    await this.storing;
  }

  /** Restores the stored state of `prompt`, and resolves to whether the server took it. */
  async load(folder: string, prompt = ''): Promise<boolean> {
    await this.flush();
    const filename = this.newFile();
    try {
      const key = this.keyFor(prompt);
      if (!(await fetchState(folder, key, this.folder.pathOf(filename))))
        return false;
      await this.restore(filename);
      return true;
    } catch {
      return false;
    } finally {
      this.discard(filename);
    }
  }

  /** The prompt that `body` makes, up to the text of the first user message. */
  async opening(body: object, signal: AbortSignal): Promise<string> {
    const { messages } = body as { messages: { role: string }[] };
    const system = messages.filter(({ role }) => role === 'system');
    const { prompt } = await this.server.ask<{ prompt: string }>(
      'apply-template',
      { ...body, messages: [...system, { role: 'user', content: MARK }] },
      signal,
    );
    return prompt.slice(0, Math.max(0, prompt.indexOf(MARK)));
  }

  /** Has the server read `prompt`, and write nothing. */
  async read(prompt: string, { signal, onDelta }: ModelRequest): Promise<void> {
    const { tokens } = await this.server.ask<{ tokens: number[] }>(
      'tokenize',
      { content: prompt, add_special: true },
      signal,
    );
    const { window } = this.server.plan;
    if (tokens.length >= window) {
      throw new ModelError(
        'overflow',
        `The system prompt has ${tokens.length} tokens, and the window only ${window}.`,
        { contextWindow: window },
      );
    }
    const { body } = await this.server.send(
      'completion',
      {
        // The last may merge with what follows, and some models cannot go back.
        prompt: tokens.slice(0, -1),
        n_predict: 0,
        stream: true,
        return_progress: true,
      },
      signal,
    );
    for await (const { data } of body ? decodeEvents(body) : []) {
      if (data.error) throw new Error('The server did not read the prompt.');
      const { processed: done, total } = Object(data.prompt_progress);
      if (total) onDelta?.({ kind: 'waiting', done, total });
    }
    signal.throwIfAborted();
  }

  /** Whether the server names its build, without which no state can be trusted. */
  async keepsStates(): Promise<boolean> {
    if (this.fingerprint) return true;
    const { plan } = this.server;
    const { build_info: build } = await this.server.ask<{
      build_info?: string;
    }>('props');
    if (!build) return false;
    this.fingerprint = JSON.stringify([
      await modelFingerprint(plan.file.path),
      build,
      plan.env.LLAMA_ARG_CACHE_TYPE_K,
      plan.env.LLAMA_ARG_CACHE_TYPE_V,
    ]);
    return true;
  }

  /** A state fits only one model, one build of the server, and one prompt. */
  private keyFor(prompt: string): string {
    return Bun.hash(this.fingerprint + prompt).toString(36);
  }

  private newFile(): string {
    return `${crypto.randomUUID()}.state`;
  }
}
