import type { OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type {
  CallToolResult,
  GetPromptResult,
  Progress,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplate,
  ServerCapabilities,
  Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { Environment } from '../../platform/host.ts';
import type { HttpClient } from '../../platform/http.ts';
import type { JsonObject } from '../../protocol/message.ts';
import type { McpServerConfig } from './server-config.ts';

export interface McpOptions {
  /** Where a local server starts, and with what. This process's by default. */
  cwd?: string;
  env?: Environment;
  http?: HttpClient;
  authProvider?: OAuthClientProvider;
  /** Gives up connecting. */
  signal?: AbortSignal;
  /** The server's tools or prompts have changed. */
  onListChanged?(): void;
  onClose?(): void;
}

export interface CallOptions {
  /** Cancels the request, at the server too. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

const REQUEST_MS = 60_000;
const MAX_PAGES = 1000;

/** A connection to one MCP server. */
export class McpClient {
  private constructor(
    readonly name: string,
    private readonly client: Client,
    private readonly timeout: number,
  ) {}

  static async connect(
    name: string,
    config: McpServerConfig,
    options: McpOptions = {},
  ): Promise<McpClient> {
    const { connect } = await import('./connect.ts');
    const client = await connect(config, options);
    client.onclose = options.onClose;
    client.fallbackNotificationHandler = async ({ method }) => {
      if (/(tools|prompts)\/list_changed$/.test(method))
        options.onListChanged?.();
    };
    return new McpClient(name, client, config.timeout ?? REQUEST_MS);
  }

  get capabilities(): ServerCapabilities {
    return this.client.getServerCapabilities() ?? {};
  }

  /** What the server wants a model to know about using it. */
  get instructions(): string | undefined {
    return this.client.getInstructions();
  }

  async listTools(): Promise<Tool[]> {
    if (!this.capabilities.tools) return [];
    const { ListToolsResultSchema } = await import(
      '@modelcontextprotocol/sdk/types.js'
    );
    // The SDK's `listTools` compiles each output schema, and one bad one fails all.
    const pages = await this.allPages((params, limits) =>
      this.client.request(
        { method: 'tools/list', params },
        ListToolsResultSchema,
        limits,
      ),
    );
    return pages.flatMap(({ tools }) => tools);
  }

  /** A tool's own failure is a result, with `isError`. */
  callTool(
    name: string,
    args: JsonObject = {},
    options?: CallOptions,
  ): Promise<CallToolResult> {
    return this.ask(
      (limits) =>
        this.client.callTool({ name, arguments: args }, undefined, limits),
      options,
    ) as Promise<CallToolResult>;
  }

  async listPrompts(): Promise<Prompt[]> {
    if (!this.capabilities.prompts) return [];
    const pages = await this.allPages((params, limits) =>
      this.client.listPrompts(params, limits),
    );
    return pages.flatMap(({ prompts }) => prompts);
  }

  getPrompt(
    name: string,
    args: Record<string, string> = {},
    options?: CallOptions,
  ): Promise<GetPromptResult> {
    return this.ask(
      (limits) => this.client.getPrompt({ name, arguments: args }, limits),
      options,
    );
  }

  async listResources(
    options?: CallOptions,
  ): Promise<(Resource | ResourceTemplate)[]> {
    const fixed = await this.allPages(
      (params, limits) => this.client.listResources(params, limits),
      options,
    );
    // Many servers with resources do not know this method.
    const templates = await this.allPages(
      (params, limits) => this.client.listResourceTemplates(params, limits),
      options,
    ).catch(() => []);
    return [
      ...fixed.flatMap(({ resources }) => resources),
      ...templates.flatMap(({ resourceTemplates }) => resourceTemplates),
    ];
  }

  readResource(
    uri: string,
    options?: CallOptions,
  ): Promise<ReadResourceResult> {
    return this.ask(
      (limits) => this.client.readResource({ uri }, limits),
      options,
    );
  }

  /** Ends a local server, with all that it started. */
  close(): Promise<void> {
    return this.client.close();
  }

  private async ask<T>(
    request: (limits: RequestOptions) => Promise<T>,
    { signal, onProgress }: CallOptions = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    // The SDK never stops listening to a signal, and would cancel finished requests.
    const own = new AbortController();
    const abort = (): void => own.abort(signal?.reason);
    signal?.addEventListener('abort', abort);
    try {
      return await request({
        signal: own.signal,
        onprogress: onProgress,
        timeout: this.timeout,
        resetTimeoutOnProgress: true,
      });
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  private async allPages<Page extends { nextCursor?: string }>(
    request: (
      params: { cursor?: string },
      limits: RequestOptions,
    ) => Promise<Page>,
    options?: CallOptions,
  ): Promise<Page[]> {
    const pages: Page[] = [];
    do {
      if (pages.length >= MAX_PAGES)
        throw new Error(`Its list has over ${MAX_PAGES} pages.`);
      const cursor = pages.at(-1)?.nextCursor;
      pages.push(
        await this.ask((limits) => request({ cursor }, limits), options),
      );
    } while (pages.at(-1)?.nextCursor);
    return pages;
  }
}
