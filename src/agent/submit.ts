import { existsSync } from 'node:fs';
import { UsageError } from '../platform/errors.ts';
import type { TurnResult } from '../protocol/event.ts';
import type { ContentPart } from '../protocol/message.ts';
import type { Session } from './session.ts';
import {
  type CommandResult,
  commandIn,
  runCommand,
  type Sender,
} from './slash.ts';
import type { Eventually } from './tool.ts';

/** The start of a line that is meant as a command, as `/src/a.ts` is not. */
const COMMAND_NAME = /^\s*(\/[\p{L}\p{N}_:-]+)(?=\s|$)/u;

/** What a person has sent. */
export interface Submission extends Sender {
  text: string;
  attached?: readonly ContentPart[];
  /** The part of `text` that was typed, if some of it was piped in. */
  typed?: string;
}

/** How a front end follows a submission. If one of these throws, it ends there. */
export interface SubmitListener {
  beforeCommand?(): void;
  /** The front end shows the result, and moves to its session if it has one. */
  afterCommand?(result: CommandResult): Eventually<void>;
  /** The prompt, which a command may have made, is about to be sent. */
  beforePrompt?(prompt: string): void;
}

export interface Submitted {
  /** Absent if the text was a prompt. */
  command?: CommandResult;
  /** The turn that was started or steered. It never rejects. */
  turn?: Promise<TurnResult>;
}

/**
 * The one way in for a person's input, which is a slash command or a prompt.
 * Resolves once any turn has begun. Rejects if a command fails or is unknown.
 */
export async function submit(
  session: Session,
  { text, attached, typed, isProgram }: Submission,
  listener: SubmitListener = {},
): Promise<Submitted> {
  const call = await commandIn(session, text);
  let command: CommandResult | undefined;
  if (call) {
    listener.beforeCommand?.();
    command = await runCommand(session, call, { isProgram });
    await listener.afterCommand?.(command);
  } else refuseUnknownCommand(text);

  if (command && !command.prompt) return { command };
  const prompt = command?.prompt ?? text;
  listener.beforePrompt?.(prompt);
  // A command's prompt is a skill's or a server's text, not what was typed.
  const turn = (command?.session ?? session).run(
    prompt,
    attached,
    typed ?? text,
  );
  return { command, turn };
}

/** A mistyped command must not go to the model, but `/tmp is full` is a prompt. */
function refuseUnknownCommand(text: string): void {
  const [, name] = COMMAND_NAME.exec(text) ?? [];
  if (!name || existsSync(name)) return;
  throw new UsageError(
    `There is no command ${name}. /help lists them. For a prompt, put a word first.`,
  );
}
