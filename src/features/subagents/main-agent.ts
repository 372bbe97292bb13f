/** `--agent`: the session itself takes the part of a defined agent. */
import type { Extension } from '../../agent/extension.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import type { Config } from '../../services/config/index.ts';
import type { Settings } from '../../services/config/schema.ts';
import { type Definition, hasTool, objectionTo } from './definition.ts';
import { findAgent } from './library.ts';
import { choiceFor } from './model.ts';

/** `settings` are the flags', which win over the agent's model. */
export async function asMainAgent(
  name: string,
  config: Config,
  settings: Settings,
): Promise<{ settings: Settings; extension: Extension }> {
  const agent = await findAgent(config, name).catch((error) => {
    throw new UsageError(`--agent: ${messageOf(error)}`);
  });
  const isChosen = settings.model ?? settings.provider;
  return {
    settings: {
      ...settings,
      ...(!isChosen && choiceFor(agent.model, config)),
      systemPrompt: agent.prompt,
    },
    extension: limitsOf(agent),
  };
}

/** For a stored session that began as the agent. If that is gone, so are its tools. */
export async function resumeAsAgent(
  name: string,
  config: Config,
): Promise<{ extension: Extension; prompt?: string; notice: string }> {
  const agent = await findAgent(config, name).catch(() => undefined);
  if (agent)
    return {
      extension: limitsOf(agent),
      prompt: agent.prompt,
      notice: `This session still works as the agent ${name}. To change that, resume on the command line with --agent.`,
    };
  return {
    extension: {
      name: 'agent',
      hidesTool: () => true,
      beforeTool: () => ({ deny: `the agent ${name} is gone` }),
    },
    notice: `This session has no tools, since its agent ${name} is gone. Resume on the command line with --agent.`,
  };
}

function limitsOf(agent: Definition): Extension {
  // A child's way to answer comes with Task.
  const has = (tool: string): boolean =>
    tool === 'TaskOutput' || hasTool(agent, tool);
  return {
    name: 'agent',
    onSessionStart(session) {
      if (agent.readOnly) session.permissions.readOnly = true;
      for (const [field, reason] of Object.entries(agent.unused ?? {}))
        session.notify(
          'warning',
          `${agent.name}: its ${field} has no effect: ${reason}.`,
        );
    },
    hidesTool: (tool) => !has(tool),
    beforeTool: async (call, { permissions }) => ({
      deny: has(call.name)
        ? await objectionTo(call, agent, permissions.places)
        : `the agent ${agent.name} has no tool ${call.name}`,
    }),
  };
}
