import type { Extension } from '../agent/extension.ts';
import type { JsonObject } from '../protocol/message.ts';

/** By tool. Only the executable has it, from scripts/build/tool-schemas.ts. */
declare const TOOL_SCHEMAS: Record<string, JsonObject> | undefined;

/** With its JSON Schemas ready, a tool's zod input waits for the first call. */
export function withBuiltSchemas(feature: Extension): Extension {
  if (typeof TOOL_SCHEMAS === 'undefined') return feature;
  const built = TOOL_SCHEMAS;
  const tools = feature.tools?.map((tool) => ({
    parameters: built[tool.name],
    ...tool,
  }));
  return { ...feature, tools };
}
