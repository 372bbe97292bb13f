import type {
  CacheableRequestOptions,
  CallToolResult,
  Client,
  ElicitRequestFormParams,
  ElicitResult,
  GetPromptResult,
  OAuthClientProvider,
  Progress,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  ServerCapabilities,
  Tool,
} from '@modelcontextprotocol/client';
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
  /** Part of what the server offers was left out. */
  onSkipped?(problem: string): void;
  onClose?(): void;
}

export interface CallOptions {
  /** Cancels the request, at the server too. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** The server wants a form filled in. Without this, its question is cancelled. */
  onForm?(form: ElicitRequestFormParams): Promise<ElicitResult>;
}

const REQUEST_MS = 60_000;
/** A tool may build, search or wait for a person. The user can always interrupt it. */
const TOOL_CALL_MS = 30 * 60_000;

/** A connection to one MCP server. */
export class McpClient {
  private tools = new Map<string, Tool>();

  private constructor(
    readonly name: string,
    private readonly client: Client,
    private readonly timeout: number | undefined,
    /** The calls under way. */
    private readonly calls: CallOptions[],
  ) {}

  static async connect(
    name: string,
    config: McpServerConfig,
    options: McpOptions = {},
  ): Promise<McpClient> {
    const { connect } = await import('./connect.ts');
    const client = await connect(config, options);
    client.onclose = options.onClose;
    const calls: CallOptions[] = [];
    client.setRequestHandler('elicitation/create', ({ params }) => {
      // A question does not say which call it is for, and must not reach another's user.
      const [call, other] = calls;
      return call?.onForm && !other && params.mode !== 'url'
        ? call.onForm(params)
        : { action: 'cancel' };
    });
    return new McpClient(name, client, config.timeout, calls);
  }

  get capabilities(): ServerCapabilities {
    return this.client.getServerCapabilities() ?? {};
  }

  /** The revision of the protocol that is spoken, such as `2026-07-28`. */
  get revision(): string | undefined {
    return this.client.getNegotiatedProtocolVersion();
  }

  /** What the server wants a model to know about using it. */
  get instructions(): string | undefined {
    return this.client.getInstructions();
  }

  async listTools(): Promise<Tool[]> {
    const { tools } = await this.ask((limits) =>
      this.client.listTools(undefined, limits),
    );
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
    return tools;
  }

  /** A tool's own failure is a result, with `isError`. */
  async callTool(
    name: string,
    args: JsonObject = {},
    options: CallOptions = {},
  ): Promise<CallToolResult> {
    const tool = this.tools.get(name);
    // A result that misses its schema is still of use to a model.
    const toolDefinition = tool && { ...tool, outputSchema: undefined };
    this.calls.push(options);
    try {
      return await this.ask(
        (limits) =>
          this.client.callTool(
            { name, arguments: args },
            {
              ...limits,
              toolDefinition,
              timeout: this.timeout ?? TOOL_CALL_MS,
            },
          ),
        options,
      );
    } finally {
      this.calls.splice(this.calls.indexOf(options), 1);
    }
  }

  async listPrompts(): Promise<Prompt[]> {
    const { prompts } = await this.ask((limits) =>
      this.client.listPrompts(undefined, limits),
    );
    return prompts;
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
  ): Promise<(Resource | ResourceTemplateType)[]> {
    const { resources } = await this.ask(
      (limits) => this.client.listResources(undefined, limits),
      options,
    );
    // Many servers with resources do not know this method.
    const templates = await this.ask(
      (limits) => this.client.listResourceTemplates(undefined, limits),
      options,
    ).catch(() => undefined);
    return [...resources, ...(templates?.resourceTemplates ?? [])];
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
    request: (limits: CacheableRequestOptions) => Promise<T>,
    { signal, onProgress }: CallOptions = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    return request({
      signal,
      onprogress: onProgress,
      timeout: this.timeout ?? REQUEST_MS,
      resetTimeoutOnProgress: true,
      cacheMode: 'bypass',
    }).catch((error) => {
      const pages = error?.data?.listMaxPages;
      throw pages ? new Error(`Its list has over ${pages} pages.`) : error;
    });
  }
}
