import {
  type BeforeTool,
  type Extension,
  perSession,
} from '../agent/extension.ts';
import type { Session } from '../agent/session.ts';
import type { Tool } from '../agent/tool.ts';
import {
  adoptTool,
  rejectClashes,
  type ToolDefinition,
} from '../features/plugins/tool.ts';
import { UsageError } from '../platform/errors.ts';
import type { ToolCall } from '../protocol/message.ts';

/** The tools that the program hands over, before a session or during one. */
export class OwnTools implements Extension {
  readonly name = 'own tools';
  readonly tools: Tool[] = [];
  /** How many of `tools` a session began with, and how many it has heard of. */
  private readonly counts = perSession(() => ({
    declared: this.tools.length,
    known: this.tools.length,
  }));

  add(definition: ToolDefinition, others: readonly Tool[]): void {
    const tool = adoptTool(definition);
    rejectClashes([tool], [...this.tools, ...others]);
    this.tools.push(tool);
  }

  laterTools(session: Session): Tool[] {
    return this.tools.slice(this.counts(session).declared);
  }

  onSessionStart(session: Session): void {
    this.counts(session);
  }

  onPrompt(_prompt: string, session: Session): string {
    const counts = this.counts(session);
    const news = this.tools.slice(counts.known);
    counts.known = this.tools.length;
    return news
      .map(({ name }) => session.tools.findSpec(name))
      .map((spec) => `New tool, through UseTool: ${JSON.stringify(spec)}`)
      .join('\n');
  }

  /** They are the program's own code, which needs no leave to run. */
  beforeTool({ name }: ToolCall): BeforeTool | undefined {
    const tool = this.tools.find((one) => one.name === name);
    return tool && !tool.accesses ? { allow: true } : undefined;
  }
}

/** Denies, and so hides, each tool of `builtin` that `keep` does not name. */
export function keepOnly(
  keep: readonly string[],
  builtin: readonly Tool[],
  session: Session,
): void {
  const names = builtin.map(({ name }) => name);
  const unknown = keep.find((name) => !names.includes(name));
  if (unknown)
    throw new UsageError(
      `There is no tool "${unknown}". The tools are: ${names.join(', ')}.`,
    );
  session.permissions.book.add(
    'deny',
    names.filter((name) => !keep.includes(name)),
  );
}
