import { type View, viewText } from '../protocol/view.ts';
import type { Session } from './session.ts';
import type { Eventually } from './tool.ts';

/** The start of a line that is meant as a command, as `/src/a.ts` is not. */
export const COMMAND_NAME = /^\/[\p{L}\p{N}_:-]+(?=\s|$)/u;

/** What a front end does after a slash command. */
export interface Outcome {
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
  run(args: string, session: Session): Eventually<string | Outcome>;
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

/** Resolves to nothing if `line` names no command, as a path would not. */
export async function runSlash(
  session: Session,
  line: string,
): Promise<Outcome | undefined> {
  const [, name = '', args = ''] = /^\/(\S+)\s*(.*)$/s.exec(line.trim()) ?? [];
  if (!name) return undefined;
  if (!findCommand(session, name)) await awaitName(session, name);
  const command = findCommand(session, name);
  if (!command) return undefined;
  if (command.personal && !session.setup.atTerminal) {
    throw new Error(`/${name} works only in the terminal UI.`);
  }
  if (session.busy && !command.anytime) {
    throw new Error(
      `/${name} has to wait for the end of the turn. Interrupt it, or try again then.`,
    );
  }
  const outcome = await command.run(args, session);
  return typeof outcome === 'string' ? { text: outcome } : outcome;
}

export function outcomeText({ text, views = [] }: Outcome): string {
  return [...views.map(viewText), text].filter(Boolean).join('\n');
}
