import type { Extension } from '../../agent/extension.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../../services/config/index.ts';

export interface Services {
  config: Config;
  http: HttpClient;
  /** The data folder, or a temp folder in its place. */
  stateDir: string;
}

const facts = (): Promise<typeof import('./facts.ts')> => import('./facts.ts');
const models = (): Promise<typeof import('./models.ts')> =>
  import('./models.ts');

const promptCache = (): Promise<typeof import('./prompt-cache.ts')> =>
  import('./prompt-cache.ts');

/**
 * The commands that tell of minicode itself and change its model, and the hooks
 * that let a local server reuse what it has read.
 */
export function createBasicsExtension(services: Services): Extension {
  const commands: SlashCommand[] = [
    {
      name: 'help',
      description: 'list the commands',
      chinese: '列出所有命令',
      anytime: true,
      run: async (_, session) => (await facts()).help(session),
    },
    {
      name: 'tools',
      description: "list the model's tools",
      chinese: '列出模型可用的工具',
      anytime: true,
      run: async (_, session) => (await facts()).tools(session),
    },
    {
      name: 'status',
      aliases: ['info'],
      description: 'show the session, the model and the usage',
      chinese: '显示会话、模型和用量',
      anytime: true,
      run: async (_, session) => (await facts()).status(session),
    },
    {
      name: 'model',
      usage: '[NAME|config]',
      description: 'switch the model, or set one up',
      chinese: '切换或配置模型',
      run: async (name, session) =>
        (await models()).switchModel(name, session, services),
    },
    {
      name: 'stream',
      usage: 'on|off|status',
      description: 'show replies as they are written, or whole',
      chinese: '流式显示回复，或一次显示',
      run: async (word, session) =>
        (await models()).stream(word, session, services),
    },
    {
      name: 'effort',
      usage: '[LEVEL]',
      description: 'show or set how hard the model thinks',
      chinese: '显示或设置模型的思考强度',
      run: async (word, session) =>
        (await models()).effort(word, session, services),
    },
    {
      name: 'config-paths',
      description: 'show where settings are read from',
      chinese: '显示配置文件的位置',
      anytime: true,
      run: async () => (await facts()).configPaths(services.config),
    },
    {
      name: 'exit',
      aliases: ['quit'],
      description: 'leave minicode',
      chinese: '退出 minicode',
      anytime: true,
      run: () => ({ action: 'exit' }),
    },
  ];
  return {
    name: 'basics',
    commands,
    async aroundModel(request, next, session) {
      const projectPrompt = (await session.promptSections())
        .filter(({ fixed }) => !fixed)
        .map(({ text }) => text)
        .join('\n\n');
      const stateFolders =
        session.model.local &&
        (await promptCache()).stateFolders(session, services.stateDir);
      return next({ ...request, projectPrompt, stateFolders });
    },
    async onSessionEnd(session) {
      if (!session.model.local) return;
      const { stateDir, config } = services;
      const { releaseState } = await promptCache();
      // A stick that was pulled out must not keep other features from ending.
      await releaseState(session, stateDir, config.folders.writable).catch(
        () => {},
      );
    },
  };
}
