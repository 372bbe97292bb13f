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
  },
  {
    name: 'resume',
    usage: '[ID]',
    action: 'resume',
    description: 'go on with another session',
  },
  {
    name: 'rename',
    usage: 'TITLE',
    action: 'rename',
    anytime: true,
    description: 'give this session a title',
  },
  {
    name: 'fork',
    action: 'fork',
    description: 'go on in a copy of this session',
  },
  {
    name: 'session',
    usage: 'NAME',
    action: 'switchToNamed',
    description: 'switch to a named session, creating it if need be',
  },
  {
    name: 'sessions',
    action: 'list',
    anytime: true,
    description: "list this project's sessions",
  },
  {
    name: 'list-archive',
    action: 'listArchive',
    anytime: true,
    description: 'list the archived sessions',
  },
  {
    name: 'restore',
    usage: '[ID]',
    action: 'restore',
    description: 'go on with an archived session',
  },
  {
    name: 'show',
    usage: '[ID]',
    action: 'show',
    anytime: true,
    description: "show a tool call's whole output",
  },
  {
    name: 'export',
    usage: '[md|html|FILE]',
    action: 'export',
    description: 'save this session as Markdown or a web page',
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
