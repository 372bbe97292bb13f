import type { Extension } from '../../agent/extension.ts';
import { Toolbox } from '../../agent/toolbox.ts';
import type { ToolSpec } from '../../services/llm/provider.ts';

/** The tools that a step can name, apart from those of MCP servers. */
export function toolSpecs(
  extensions: readonly Extension[],
): (ToolSpec & { companions?: readonly string[] })[] {
  const fixed = extensions.flatMap(({ tools }) => tools ?? []);
  const box = new Toolbox({ fixed, later: () => [], hides: () => false });
  return fixed.flatMap(({ name, companions }) => {
    const spec = box.findSpec(name);
    return spec ? { ...spec, companions } : [];
  });
}
