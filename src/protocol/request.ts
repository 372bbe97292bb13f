import type { Opening } from './access.ts';
import type { JsonObject } from './message.ts';
import type { View } from './view.ts';

export interface Choice {
  id: string;
  label: string;
  detail?: string;
  /** Picking it lets the person add words of their own. */
  takesText?: true;
}

/** The one way to ask a person: an approval, a question or a picker. */
export interface Question {
  title: string;
  detail?: string;
  view?: View;
  /** The first is preselected. */
  choices: Choice[];
  /** The tool call that is waiting for the answer. */
  callId?: string;
  /** For an approval: what would run. */
  call?: {
    tool: string;
    input: JsonObject;
    /** For a command: whether a plain yes keeps it in the sandbox. */
    sandboxed?: boolean;
    /** The command is running, and asks for this. */
    opening?: Opening;
  };
}

export interface Request extends Question {
  id: string;
}

/** `unanswered`: nobody is there, time ran out, or the turn was stopped. */
export type Answer = { choice: string; text?: string } | 'unanswered';
