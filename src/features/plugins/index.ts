/**
 * Loads the user's TypeScript plugins into this process.
 *
 * find.ts lists them, import.ts runs each one's index file, and adopt.ts checks
 * what it exports and makes an Extension of it. plugins.ts holds them all.
 *
 * - tool.ts and shapes.ts check a plugin's tools and their results.
 * - provide.ts lets a plugin import `minicode` and `zod` with nothing installed.
 * - strays.ts catches the errors that a plugin throws outside any call.
 */
import * as z from 'zod';
import type { Extension } from '../../agent/extension.ts';
import { defineTool } from '../../agent/tool.ts';
import { addedPlugins, findPlugins } from './find.ts';
import type { PluginHost, Plugins } from './plugins.ts';

const CREATE_TOOL_HELP = `Saves a plugin, whose tools you can then call, now and in later sessions. The source is one TypeScript file that may import only minicode, zod and the built-ins of Node and Bun:
import { defineExtension, defineTool, z } from 'minicode';
export default defineExtension({ name: 'shout', tools: [defineTool({ name: 'Shout', description: 'Upper-cases text', input: z.object({ text: z.string() }), run: ({ text }, { cwd }) => text.toUpperCase() })] });`;

export function createPluginsExtension(host: PluginHost): Extension {
  let plugins: Plugins | undefined;
  const open = async (): Promise<Plugins> => {
    const { Plugins } = await import('./plugins.ts');
    plugins ??= new Plugins(host);
    return plugins;
  };
  const createTool = defineTool({
    name: 'CreateTool',
    deferred: 'extend minicode itself; not for project files',
    description: CREATE_TOOL_HELP,
    input: z.lazy(() =>
      z.object({
        name: z
          .string()
          .regex(/^[A-Za-z][\w-]{0,63}$/)
          .describe("The plugin's folder"),
        source: z.string().max(100_000),
      }),
    ),
    title: ({ name }) => name,
    preview: ({ source }) => ({ kind: 'text', text: source }),
    run: async ({ name, source }) => (await open()).create(name, source),
  });
  return {
    name: 'plugins',
    tools: [createTool],
    async load() {
      const found = findPlugins(host.config);
      return found.length > 0 ? (await open()).load(found) : [];
    },
    laterTools: () => plugins?.createdTools() ?? [],
    promptSection: () => plugins?.describeCreated(),
    onSessionStart(session) {
      const { config } = host;
      for (const { id } of config.policy.limitsCode ? addedPlugins(config) : [])
        session.notify(
          'warning',
          `The plugin ${id} is not loaded, since it could get round the policy.`,
        );
      plugins?.tellProblems(session);
    },
    // No allow rule can stand for having read the source.
    beforeTool: ({ name }, { permissions }) =>
      name === createTool.name && permissions.mode !== 'full'
        ? { ask: 'this code will run as you, unconfined, at every start' }
        : undefined,
    dispose: () => plugins?.close(),
  };
}
