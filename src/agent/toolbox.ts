import { toJSONSchema } from 'zod';
import { head } from '../platform/clip.ts';
import type { JsonObject, ToolCall } from '../protocol/message.ts';
import { plainName } from '../protocol/words.ts';
import type { ToolSpec } from '../services/llm/provider.ts';
import { redirect, toolMeantBy } from './aliases.ts';
import { coerce, droppedArguments, type Schema } from './coerce.ts';
import type { Tool } from './tool.ts';

/**
 * Most servers let a model call only what the request declares, and declaring
 * a tool later would void their prompt cache. So one declared tool stands in
 * for all the deferred ones.
 */
const USE_TOOL: ToolSpec = {
  name: 'UseTool',
  description: 'Call one of the "More tools". Omit input to see its schema.',
  parameters: {
    type: 'object',
    properties: { name: { type: 'string' }, input: { type: 'object' } },
    required: ['name'],
  },
};

/** The deferred tools of everyday work, which are declared where there is room. */
export const EVERYDAY_TOOLS: ReadonlySet<string> = new Set([
  'AskUserQuestion',
  'BashOutput',
  'KillShell',
  'LSP',
  'MultiEdit',
  'Outline',
  'Skill',
  'Task',
  'WebFetch',
  'WebSearch',
]);

const MAX_NAMES_CHARS = 1500;

export type Lookup =
  | { tool: Tool; input: JsonObject }
  /** The model asked for a tool's schema. */
  | { description: string };

export interface ToolSource {
  fixed: readonly Tool[];
  later(): readonly Tool[];
  /** Keeps a tool out of the prompt, though a call still finds it. */
  hides(name: string): boolean;
}

/** The tools of a session, and how the model gets to know them. */
export class Toolbox {
  /** While set, the model is offered no tool. A derived box is not affected. */
  unlisted = false;
  /** While set, the everyday tools are declared, though they are `deferred`. */
  declaresMore = false;
  private readonly specs = new WeakMap<Tool, ToolSpec>();

  constructor(private readonly source: ToolSource) {}

  get all(): Tool[] {
    return [...this.source.fixed, ...this.source.later()];
  }

  get offered(): Tool[] {
    return this.all.filter((tool) => this.lists(tool));
  }

  /** The name of the tool that a call is meant for, if it is not here. */
  missing({
    name,
    input,
  }: Pick<ToolCall, 'name' | 'input'>): string | undefined {
    const meant = sameName(USE_TOOL.name, name) ? String(input.name) : name;
    return this.findMeant(meant) ? undefined : meant;
  }

  /** A box with some of these tools, and `more`. */
  derive(keep: (tool: Tool) => boolean, more: readonly Tool[] = []): Toolbox {
    const { fixed, later, hides } = this.source;
    const kept = fixed.filter(
      (tool) => keep(tool) && !more.some(({ name }) => name === tool.name),
    );
    return new Toolbox({
      fixed: [...kept, ...more],
      later: () => later().filter(keep),
      hides,
    });
  }

  /** What each request declares. */
  declared(): ToolSpec[] {
    const { fixed, later } = this.source;
    const specs = fixed
      .filter((tool) => !this.defers(tool) && this.lists(tool))
      .map((tool) => this.spec(tool));
    const hasMore =
      fixed.some((tool) => this.defers(tool) && this.lists(tool)) ||
      later().some((tool) => this.lists(tool));
    return hasMore ? [...specs, USE_TOOL] : specs;
  }

  /** The prompt's lines for the deferred tools. */
  catalogue(): string {
    const lines = this.source.fixed
      .filter((tool) => this.defers(tool) && this.lists(tool))
      .map((tool) => `- ${tool.name}: ${tool.deferred}`);
    return lines.length > 0
      ? `More tools, through UseTool:\n${lines.join('\n')}`
      : '';
  }

  find(name: string): Tool | undefined {
    const { fixed, later } = this.source;
    const isExact = (tool: Tool): boolean => tool.name === name;
    return (
      fixed.find(isExact) ??
      later().find(isExact) ??
      this.all.find((tool) => sameName(tool.name, name))
    );
  }

  findSpec(name: string): ToolSpec | undefined {
    const tool = this.findMeant(name);
    if (tool) return this.spec(tool);
    return sameName(USE_TOOL.name, name) ? USE_TOOL : undefined;
  }

  /** What a call means. Throws a message for the model if it names no tool. */
  lookUp({ name, input }: Pick<ToolCall, 'name' | 'input'>): Lookup {
    if (sameName(USE_TOOL.name, name)) return this.unwrap(input);
    const named = this.require(name);
    const other = redirect({ name: named.name, input });
    const tool = other ? this.require(other.name) : named;
    return { tool, input: coerceFor(this.spec(tool), other?.input ?? input) };
  }

  /** Validates. Throws a message that shows the model the right form. */
  parse(tool: Tool, input: JsonObject): unknown {
    const parsed = tool.input.safeParse(input, {
      error: (issue) => (issue.input === undefined ? 'missing' : undefined),
    });
    const { parameters } = this.spec(tool);
    const faults = parsed.success
      ? [...new Set(droppedArguments(input, parsed.data, parameters))].map(
          (name) => `${name}: there is no such argument, so nothing was done`,
        )
      : parsed.error.issues.map(
          ({ path, message }) => `${path.join('.') || 'input'}: ${message}`,
        );
    if (faults.length === 0) return parsed.data;
    const schema = JSON.stringify(parameters);
    throw new Error(
      `Invalid arguments for ${tool.name}. ${faults.join('; ')}.\nCall it again with arguments that fit: ${schema}`,
    );
  }

  private defers({ name, deferred }: Tool): boolean {
    return (
      Boolean(deferred) && !(this.declaresMore && EVERYDAY_TOOLS.has(name))
    );
  }

  private lists({ name, unlisted }: Tool): boolean {
    return !this.unlisted && !unlisted && !this.source.hides(name);
  }

  private findMeant(name: string): Tool | undefined {
    return (
      this.find(name) ?? this.find(toolMeantBy(withoutNamespace(name)) ?? name)
    );
  }

  private unwrap(outer: JsonObject): Lookup {
    const { name, input, ...beside } = coerceFor(USE_TOOL, outer);
    const tool = this.require(String(name ?? ''));
    const inner =
      input ?? (Object.keys(beside).length > 0 ? beside : undefined);
    if (inner === undefined) {
      return { description: JSON.stringify(this.spec(tool)) };
    }
    return { tool, input: coerceFor(this.spec(tool), inner) };
  }

  private require(name: string): Tool {
    const tool = this.findMeant(name);
    if (tool) return tool;
    const names =
      head(this.offered.map((one) => one.name).join(', '), MAX_NAMES_CHARS) ||
      'none';
    throw new Error(`There is no tool "${name}". The tools are: ${names}.`);
  }

  private spec(tool: Tool): ToolSpec {
    let spec = this.specs.get(tool);
    if (!spec) {
      const { name, description } = tool;
      spec = {
        name,
        description,
        parameters: tool.parameters ?? parametersOf(tool),
      };
      this.specs.set(tool, spec);
    }
    return spec;
  }
}

function coerceFor(spec: ToolSpec, input: unknown): JsonObject {
  return coerce(input, spec.parameters as Schema) as JsonObject;
}

function sameName(known: string, given: string): boolean {
  return plainName(known) === plainName(withoutNamespace(given));
}

function withoutNamespace(name: string): string {
  return name.replace(/^functions[.:]/, '');
}

export function parametersOf(tool: Tool): JsonObject {
  const { $schema: _, ...schema } = toJSONSchema(tool.input, {
    io: 'input',
    unrepresentable: 'any',
    // zod spells out the range of a safe integer, which only costs tokens.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER)
        delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER)
        delete jsonSchema.minimum;
    },
  });
  return schema;
}
