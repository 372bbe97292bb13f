import { type View, viewText } from '../protocol/view.ts';
import type { Session } from './session.ts';
import type { Eventually } from './tool.ts';

/** What a front end does after a slash command. */
export interface CommandResult {
  /** To show the user, as plain text. */
  text?: string;
  views?: View[];
  /** To send to the model, as if the user had typed it. */
  prompt?: string;
  /** The conversation to show from now on: another, or this one rewritten. */
  session?: Session;
  /** For the front end that owns the terminal: end, or run the wizard. */
  action?: 'exit' | 'setup';
}

export interface Sender {
  /** A script sent it through the API, so nobody is there to confirm it. */
  isProgram?: boolean;
}

/** Defined once for every front end. To fail, throw an `Error` for the user. */
export interface SlashCommand {
  /** Without the slash. */
  name: string;
  aliases?: readonly string[];
  /** Its arguments, such as `[focus]`. */
  usage?: string;
  description: string;
  /** The description, for those who read Chinese. */
  chinese?: string;
  /** Safe while a turn is running. */
  anytime?: boolean;
  /** It bypasses permissions, so only a person at the terminal may use it. */
  personal?: boolean;
  /** It may ask the user through `session.requests`. */
  run(
    args: string,
    session: Session,
    sender?: Sender,
  ): Eventually<string | CommandResult>;
}

export function slashCommands(session: Session): SlashCommand[] {
  const { extensions } = session.setup;
  const all = [
    ...extensions.flatMap(({ commands }) => commands ?? []),
    ...extensions.flatMap((one) => one.laterCommands?.(session) ?? []),
  ];
  return [
    ...Map.groupBy(all, ({ name }) => name.toLowerCase()).values(),
  ].flatMap((same) => same.slice(0, 1));
}

/** Gives what is still starting, such as an MCP server, the time to bring `name`. */
export async function awaitName(session: Session, name: string): Promise<void> {
  for (const extension of session.setup.extensions)
    await extension.awaitName?.(name, session);
}

function findCommand(session: Session, name: string): SlashCommand | undefined {
  return slashCommands(session).find((one) =>
    [one.name, ...(one.aliases ?? [])].some(
      (known) => known.toLowerCase() === name.toLowerCase(),
    ),
  );
}

export interface CommandCall {
  command: SlashCommand;
  /** The name as it was typed, which may be an alias. */
  name: string;
  args: string;
}

/** Resolves to nothing if `line` names no command, as a path would not. */
export async function commandIn(
  session: Session,
  line: string,
): Promise<CommandCall | undefined> {
  const [, name = '', args = ''] = /^\/(\S+)\s*(.*)$/s.exec(line.trim()) ?? [];
  if (!name) return undefined;
  if (!findCommand(session, name)) await awaitName(session, name);
  const command = findCommand(session, name);
  return command && { command, name, args };
}

export async function runCommand(
  session: Session,
  { command, name, args }: CommandCall,
  sender?: Sender,
): Promise<CommandResult> {
  if (command.personal && !session.setup.atTerminal) {
    throw new Error(`/${name} works only in the terminal UI.`);
  }
  if (session.busy && !command.anytime) {
    throw new Error(
      `/${name} has to wait for the end of the turn. Interrupt it, or try again then.`,
    );
  }
  const result = await command.run(args, session, sender);
  return typeof result === 'string' ? { text: result } : result;
}

export function commandText({ text, views = [] }: CommandResult): string {
  return [...views.map(viewText), text].filter(Boolean).join('\n');
}
