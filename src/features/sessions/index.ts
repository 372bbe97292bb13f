import type { Extension } from '../../agent/extension.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import type { SessionCommands } from './commands.ts';
import type { SessionHost } from './host.ts';

type Definition = Omit<SlashCommand, 'run'> & { action: keyof SessionCommands };

const DEFINITIONS: readonly Definition[] = [
  {
    name: 'new',
    aliases: ['clear'],
    action: 'startNew',
    description: 'archive this session and start another',
    chinese: '归档本会话并新建一个',
  },
  {
    name: 'resume',
    usage: '[ID|TEXT]',
    action: 'resume',
    description: 'go on with another session',
    chinese: '继续另一个会话',
  },
  {
    name: 'rename',
    usage: 'TITLE',
    action: 'rename',
    anytime: true,
    description: 'give this session a title',
    chinese: '给本会话起个标题',
  },
  {
    name: 'fork',
    action: 'fork',
    description: 'go on in a copy of this session',
    chinese: '在本会话的副本中继续',
  },
  {
    name: 'session',
    usage: 'NAME',
    action: 'switchToNamed',
    description: 'switch to a named session, creating it if need be',
    chinese: '切换到命名会话，没有则新建',
  },
  {
    name: 'sessions',
    usage: '[TEXT]',
    action: 'list',
    anytime: true,
    description: "list this project's sessions, or search them",
    chinese: '列出或搜索本项目的会话',
  },
  {
    name: 'list-archive',
    action: 'listArchive',
    anytime: true,
    description: 'list the archived sessions',
    chinese: '列出已归档的会话',
  },
  {
    name: 'restore',
    usage: '[ID]',
    action: 'restore',
    description: 'go on with an archived session',
    chinese: '继续一个已归档的会话',
  },
  {
    name: 'show',
    usage: '[ID]',
    action: 'show',
    anytime: true,
    description: "show a tool call's whole output",
    chinese: '显示一次工具调用的完整输出',
  },
  {
    name: 'export',
    usage: '[md|html|FILE]',
    action: 'export',
    description: 'save this session as Markdown or a web page',
    chinese: '将本会话保存为 Markdown 或网页',
  },
];

export function createSessionsExtension(host: SessionHost): Extension {
  return {
    name: 'sessions',
    commands: DEFINITIONS.map(({ action, ...command }) => ({
      ...command,
      async run(args, session) {
        const { SessionCommands } = await import('./commands.ts');
        return new SessionCommands(host, session)[action](args);
      },
    })),
  };
}
