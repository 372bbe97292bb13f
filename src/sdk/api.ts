// The public API but for `z`, which a plugin gets from `wholeZod`.
export { perSession } from '../agent/extension.ts';
export type { Session } from '../agent/session.ts';
export type { SlashCommand } from '../agent/slash.ts';
export type { ToolContext, ToolResult } from '../agent/tool.ts';
export type { PluginDefinition } from '../features/plugins/adopt.ts';
export type { ToolDefinition } from '../features/plugins/tool.ts';
export type { Access } from '../protocol/access.ts';
export { type Message, type ToolCall, textOf } from '../protocol/message.ts';
export type { Report } from '../protocol/report.ts';
export {
  type Ask,
  enrichChunk,
  expandQuery,
  imaginePassage,
} from '../services/knowledge/stages.ts';
export { McpClient, type McpServerConfig } from '../services/mcp/index.ts';
export { Agent, type AgentEvent } from './agent.ts';
export type { Approval, Approve } from './approvals.ts';
export { defineExtension, defineTool } from './define.ts';
export { rerank } from './knowledge.ts';
export type { AgentOptions } from './options.ts';
export type {
  CustomProvider,
  ProviderReply,
  ProviderRequest,
} from './provider.ts';
