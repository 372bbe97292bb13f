import * as z from 'zod';
import type { Tool, ToolContext, ToolResult } from '../../agent/tool.ts';
import { plainName } from '../../protocol/words.ts';
import { absolute, access, callable, check, parts, view } from './shapes.ts';

/** A tool as its author writes it. `run` may return any value. */
export interface ToolDefinition<Input = unknown>
  extends Omit<Tool<Input>, 'run'> {
  run(input: Input, context: ToolContext): unknown;
}

const toolShape = z.strictObject({
  name: z
    .string()
    .regex(
      /^(?!mcp__)[A-Za-z][\w-]{0,63}$/,
      'expected a letter, then up to 63 letters, digits, _ or -, and no mcp__ prefix',
    ),
  description: z.string(),
  input: z.custom(describesObject, 'expected a zod schema of an object'),
  parameters: z.record(z.string(), z.json()).optional(),
  deferred: z.string().optional(),
  title: callable.optional(),
  accesses: callable.optional(),
  preview: callable.optional(),
  run: callable,
});

const resultShape = z.strictObject({
  content: z.union([z.string(), parts]),
  view: view.optional(),
  isError: z.boolean().optional(),
});

/** Makes a tool of foreign code. Throws if it is malformed. */
export function adoptTool(given: unknown): Tool {
  const label = `tool ${(given as Partial<Tool> | undefined)?.name}`;
  check(toolShape, given, label);
  const tool = given as ToolDefinition;
  return {
    ...tool,
    title: (input) => String(tool.title?.(input) ?? ''),
    accesses:
      tool.accesses &&
      (async (input, context) => {
        const said = await tool.accesses?.(input, context);
        const list = check(z.array(access), said, `${label}: accesses`);
        return list.map((one) => absolute(one, context.cwd));
      }),
    preview:
      tool.preview &&
      (async (input, context) =>
        check(view, await tool.preview?.(input, context), `${label}: preview`)),
    run: async (input, context) => toResult(await tool.run(input, context)),
  };
}

/** Calls find a tool whatever their case and punctuation, so those clash too. */
export function rejectClashes(
  tools: readonly Tool[],
  others: readonly Tool[],
): void {
  const taken = new Set(
    ['UseTool', ...others.map(({ name }) => name)].map(plainName),
  );
  for (const { name } of tools) {
    if (taken.has(plainName(name)))
      throw new Error(`the tool name ${name} is taken`);
    taken.add(plainName(name));
  }
}

function describesObject(input: unknown): boolean {
  try {
    const options = { io: 'input', unrepresentable: 'any' } as const;
    const schema = input as z.ZodType;
    return (
      typeof schema.safeParse === 'function' &&
      z.toJSONSchema(schema, options).type === 'object'
    );
  } catch {
    return false;
  }
}

function toResult(value: unknown): string | ToolResult {
  if (typeof value !== 'object') return String(value ?? '');
  if (value instanceof Error) return { content: value.message, isError: true };
  const result = resultShape.safeParse(value);
  if (result.success) return result.data;
  try {
    return JSON.stringify(value, plain);
  } catch {
    // It contains itself.
    return Bun.inspect(value);
  }
}

function plain(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}
