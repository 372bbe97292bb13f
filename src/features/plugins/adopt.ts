import * as z from 'zod';
import type { Extension } from '../../agent/extension.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { messageOf } from '../../platform/errors.ts';
import { callable, check, parts, view } from './shapes.ts';
import { adoptTool, type ToolDefinition } from './tool.ts';

const ignored = z.unknown().transform(() => undefined);
/** So that `(call) => list.push(call)` sends no number to the model. */
const note = z.string().optional().catch(undefined);
const hookResult = z.strictObject({
  deny: z.string().optional(),
  ask: z.string().optional(),
  allow: z.boolean().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
});

/** The hooks that a plugin may have, and what each may return. */
const HOOKS = {
  onSessionStart: ignored,
  promptSection: note,
  onPrompt: z.union([parts, note]),
  beforeTool: hookResult.nullish(),
  beforeChange: ignored,
  afterTool: note,
  beforeCompaction: note,
  beforeStop: note,
  onTurnStart: ignored,
  onTurnEnd: ignored,
  onSessionEnd: ignored,
  dispose: ignored,
} satisfies Partial<Record<keyof Extension, z.ZodType>>;
type Hook = keyof typeof HOOKS;

const word = z.string().regex(/^[^\s/]+$/, 'expected one word, with no slash');
const commandShape = z.strictObject({
  name: word,
  aliases: z.array(word).optional(),
  usage: z.string().optional(),
  description: z.string(),
  chinese: z.string().optional(),
  anytime: z.boolean().optional(),
  personal: z.boolean().optional(),
  run: callable,
});
const outcomeShape = z.strictObject({
  text: z.string().optional(),
  views: z.array(view).optional(),
  prompt: z.string().optional(),
});
// Strict, or a misspelt guard would silently guard nothing.
const pluginShape = z.strictObject({
  name: z.string().min(1),
  tools: z.array(z.unknown()).optional(),
  commands: z.array(commandShape).optional(),
  ...Object.fromEntries(
    Object.keys(HOOKS).map((hook) => [hook, callable.optional()]),
  ),
});

export type PluginDefinition = Pick<Extension, 'name' | 'commands' | Hook> & {
  tools?: readonly ToolDefinition[];
};

/** Makes an extension whose hooks never throw. Throws if it is malformed. */
export function adoptPlugin(
  given: unknown,
  warn: (problem: string) => void,
): Extension {
  check(pluginShape, given, 'its default export');
  const plugin = given as PluginDefinition;
  const hooks = (Object.keys(HOOKS) as Hook[])
    .filter((hook) => plugin[hook])
    .map((hook) => [hook, guardHook(plugin, hook, warn)]);
  return {
    name: plugin.name,
    runsUserCode: hooks.length > 0,
    tools: plugin.tools?.map(adoptTool),
    commands: plugin.commands?.map(adoptCommand),
    ...Object.fromEntries(hooks),
  };
}

function guardHook(
  plugin: PluginDefinition,
  hook: Hook,
  warn: (problem: string) => void,
): (...args: unknown[]) => Promise<unknown> {
  return async (...args) => {
    try {
      const said = await Reflect.apply(
        plugin[hook] as () => unknown,
        plugin,
        args,
      );
      return check<unknown>(HOOKS[hook], said, 'its result');
    } catch (error) {
      const problem = `failed in ${hook}: ${messageOf(error)}`;
      warn(problem);
      return hook === 'beforeTool'
        ? { deny: `the plugin ${plugin.name} ${problem}` }
        : undefined;
    }
  };
}

function adoptCommand(command: SlashCommand): SlashCommand {
  return {
    ...command,
    async run(args, session) {
      const said = await command.run(args, session);
      return typeof said === 'object'
        ? check(outcomeShape, said ?? {}, `the result of /${command.name}`)
        : String(said ?? '');
    },
  };
}
