import type { Extension } from '../agent/extension.ts';
import { createAuditExtension } from '../features/audit/index.ts';
import { createBasicsExtension } from '../features/basics/index.ts';
import { createCheckExtension } from '../features/check/index.ts';
import { createCheckpointsExtension } from '../features/checkpoints/index.ts';
import { createCodeExtension } from '../features/code/index.ts';
import { context } from '../features/context/index.ts';
import { createFilesExtension } from '../features/files/index.ts';
import { createGitExtension } from '../features/git/index.ts';
import { createHooksExtension } from '../features/hooks/index.ts';
import { createInstructionsExtension } from '../features/instructions/index.ts';
import { createInteractionExtension } from '../features/interaction/index.ts';
import { createKnowledgeExtension } from '../features/knowledge/index.ts';
import { createMcpExtension } from '../features/mcp/index.ts';
import { createMemoryExtension } from '../features/memory/index.ts';
import { createPluginsExtension } from '../features/plugins/index.ts';
import { safety } from '../features/safety/index.ts';
import { createSessionsExtension } from '../features/sessions/index.ts';
import { createShellExtension } from '../features/shell/index.ts';
import { createSkillsExtension } from '../features/skills/index.ts';
import { smallModels } from '../features/small-models/index.ts';
import { createStrategiesExtension } from '../features/strategies/index.ts';
import { createSubagentsExtension } from '../features/subagents/index.ts';
import { createTeamsExtension } from '../features/teams/index.ts';
import { createWebExtension } from '../features/web/index.ts';
import { createWorkflowExtension } from '../features/workflow/index.ts';
import { withSettingsEnv } from '../services/config/settings-env.ts';
import type { App } from './app.ts';
import { createStoredDataExtension } from './stored-data.ts';

/** The one list of features. Tools and prompt sections keep this order. */
export function createFeatures(app: App): Extension[] {
  const { host, config } = app;
  return [
    // It comes first, so that no other hook can keep a decision from it.
    createAuditExtension(config.folders),
    createStoredDataExtension(app),
    createFilesExtension(host),
    createShellExtension(withSettingsEnv(host, config), {
      shell: config.get((all) => all.shell),
    }),
    createInteractionExtension(),
    createWebExtension(host, config),
    createKnowledgeExtension(config, app.http),
    createSubagentsExtension(config, app.http),
    createStrategiesExtension(config),
    createTeamsExtension(),
    createCheckpointsExtension(host),
    // It reads the changes that checkpoints find, and tells small models of a failure.
    createCheckExtension(config.get((all) => all.check)),
    createCodeExtension(host, config),
    createGitExtension(),
    smallModels,
    createSessionsExtension({
      home: host.home,
      store: (cwd) => app.sessionStore(cwd),
      open: (like, from) => app.switchSession(like, from),
      close: (session) => app.leaveSession(session),
    }),
    createBasicsExtension(app),
    createHooksExtension({
      config,
      host,
      transcriptPath: ({ cwd, id }) => app.sessionStore(cwd).pathOf(id),
    }),
    createMcpExtension(config),
    safety,
    createPluginsExtension(app),
    context,
    createSkillsExtension(config),
    createWorkflowExtension(config),
    createMemoryExtension(app),
    createInstructionsExtension(host, config.env.MINICODE_AGENT_INSTRUCTIONS),
  ];
}
