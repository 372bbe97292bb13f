import { perSession } from '../../agent/extension.ts';
import { callTool } from '../../agent/pipeline.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { terminalOf, type UserTerminal } from '../../agent/terminal.ts';
import { note, textOf } from '../../protocol/message.ts';
import type { View } from '../../protocol/view.ts';

/** Set while the user's own command runs. */
export const ownCommand = perSession(
  (): { terminal?: UserTerminal; wasShown?: boolean } => ({}),
);

/** The user's own command: it needs no approval, and the model sees its output. */
export const shellCommand: SlashCommand = {
  name: 'shell',
  usage: 'COMMAND',
  description: 'run a command yourself; "!" does the same',
  chinese: '自己运行一条命令；也可以用“!”',
  personal: true,
  async run(command, session) {
    if (!command) throw new Error('Give a command: /shell COMMAND');
    const views: View[] = [];
    await session.perform(async (turn) => {
      const own = Object.assign(ownCommand(session), terminalOf(session), {
        wasShown: false,
      });
      const result = await callTool(
        session,
        turn,
        'Bash',
        { command },
        { byUser: true },
      ).finally(() => {
        own.terminal = undefined;
      });
      const output = textOf(result);
      if (!own.wasShown) views.push({ kind: 'terminal', command, output });
      session.record({
        role: 'user',
        parts: [note(`[The user ran a command]\n$ ${command}\n${output}`)],
      });
    });
    return { views };
  },
};
