import type * as z from 'zod';
import { DEFAULT_IDENTITY } from '../agent/system-prompt.ts';
import type { PluginDefinition } from '../features/plugins/adopt.ts';
import { check } from '../features/plugins/shapes.ts';
import type { ToolDefinition } from '../features/plugins/tool.ts';
import { messageOf, UsageError } from '../platform/errors.ts';
import { isFolder } from '../platform/find-file.ts';
import { type Config, loadConfig } from '../services/config/index.ts';
import { type Settings, settingsSchema } from '../services/config/schema.ts';
import type { McpServerConfig } from '../services/mcp/index.ts';
import type { Approve } from './approvals.ts';
import type { CustomProvider } from './provider.ts';

/** Every key of config.json, and these. */
export interface AgentOptions
  extends Omit<z.input<typeof settingsSchema>, 'provider' | 'mcpServers'> {
  /** What the agent calls itself. */
  name?: string;
  /** A preset's name, a key of `providers`, or the program's own model. */
  provider?: string | CustomProvider;
  mcpServers?: Record<string, McpServerConfig>;
  /** The working folder. By default, that of the process. */
  cwd?: string;
  tools?: readonly ToolDefinition[];
  /** Keeps only these of the other tools; `[]` keeps none. */
  builtinTools?: readonly string[];
  /** What a plugin would export. */
  extensions?: readonly PluginDefinition[];
  /** Asked where a person would be. Without it, such calls are refused. */
  approve?: Approve;
  /** Model replies allowed for one prompt; 50 by default. */
  maxTurns?: number;
  /** `false`: no config.json, no plugins, and nothing of the project's configuration. */
  readConfig?: boolean;
  /** `false`: no AGENTS.md or CLAUDE.md. */
  readInstructions?: boolean;
  /** Stores nothing that outlives the process. */
  ephemeral?: boolean;
}

export function configure(options: AgentOptions, cwd: string): Promise<Config> {
  if (!isFolder(cwd)) throw new UsageError(`cwd: ${cwd} is not a folder.`);
  return loadConfig(settingsOf(options), {
    cwd,
    ephemeral: options.ephemeral,
    readFiles: options.readConfig,
    readInstructions: options.readInstructions,
  });
}

function settingsOf(options: AgentOptions): Settings {
  const {
    name,
    provider,
    systemPrompt,
    cwd,
    tools,
    builtinTools,
    extensions,
    approve,
    maxTurns,
    readConfig,
    readInstructions,
    ephemeral,
    ...rest
  } = options;
  const settings = {
    ...rest,
    provider: typeof provider === 'string' ? provider : undefined,
    systemPrompt: name ? introduce(name, systemPrompt) : systemPrompt,
  };
  try {
    return check(settingsSchema, settings, 'Bad options');
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

function introduce(name: string, systemPrompt: string | undefined): string {
  return systemPrompt === undefined
    ? DEFAULT_IDENTITY.replace('minicode', () => name)
    : `You are ${name}.\n${systemPrompt}`;
}
