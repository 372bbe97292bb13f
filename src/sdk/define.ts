import type { PluginDefinition } from '../features/plugins/adopt.ts';
import type { ToolDefinition } from '../features/plugins/tool.ts';

/** Gives `run` the type of `input`. The tool is checked when an agent takes it. */
export function defineTool<Input>(
  tool: ToolDefinition<Input>,
): ToolDefinition<Input> {
  return tool;
}

export function defineExtension(plugin: PluginDefinition): PluginDefinition {
  return plugin;
}
