import type { Session } from '../../agent/session.ts';
import type { Tool } from '../../agent/tool.ts';
import { head, oneLine } from '../../platform/clip.ts';

const MAX_SUMMARY_CHARS = 100;

/** A line each while they fit in `budget`; else names, as many as do. */
export function catalogue(
  tools: readonly Tool[],
  session: Session,
  budget: number,
): string {
  if (tools.length * MAX_SUMMARY_CHARS <= budget * 2) {
    const lines = tools.map((tool) => lineFor(tool, session)).join('\n');
    if (lines.length <= budget) return lines;
  }
  let used = 0;
  const names = tools
    .map(({ name }) => name)
    .filter((name) => {
      used += name.length + 2;
      return used <= budget;
    });
  const more = tools.length - names.length;
  return `${names.join(', ')}${more > 0 ? ` and ${more} more` : ''}. Search them with McpTools.`;
}

/** The tools that have any word of `query`, those with the most first. */
export function search(tools: readonly Tool[], query: string): Tool[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const hits = (text: string): number =>
    words.filter((word) => text.toLowerCase().includes(word)).length;
  const scored = tools.map((tool) => ({
    tool,
    score: 2 * hits(tool.name) + hits(tool.description),
  }));
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

export function lineFor(
  { name, description, parameters }: Tool,
  session: Session,
): string {
  const { properties = {}, required = [] } = (parameters ??
    session.tools.findSpec(name)?.parameters ??
    {}) as {
    properties?: object;
    required?: string[];
  };
  const inputs = Object.keys(properties).map((key) =>
    required.includes(key) ? key : `${key}?`,
  );
  const summary = head(oneLine(description), MAX_SUMMARY_CHARS);
  return `- ${name}(${head(inputs.join(', '), MAX_SUMMARY_CHARS)}): ${summary}`;
}
