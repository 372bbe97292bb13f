import type { Access } from '../protocol/access.ts';
import {
  note,
  type TextPart,
  type ToolCall,
  type ToolMessage,
} from '../protocol/message.ts';
import type { Session } from './session.ts';
import type { SlashCommand } from './slash.ts';
import type { Eventually, Tool } from './tool.ts';

export interface BeforeTool {
  /** Refuses the call, with this reason. */
  deny?: string;
  /** Replaces the arguments, which are then validated and judged anew. */
  input?: ToolCall['input'];
}

/** A feature, as the kernel sees it. One instance serves every session. */
export interface Extension {
  name: string;
  tools?: readonly Tool[];
  commands?: readonly SlashCommand[];
  /** Added to the system prompt. Asked once a session, so it must not vary. */
  promptSection?(session: Session): Eventually<string | undefined>;
  /** What it returns joins the user's message as a note for the model. */
  onPrompt?(prompt: string, session: Session): Eventually<string | undefined>;
  beforeTool?(
    call: ToolCall,
    session: Session,
  ): Eventually<BeforeTool | undefined>;
  /**
   * A permitted call is about to change things: write these paths (resolved,
   * and locked), or run a command or tool that could touch anything.
   */
  beforeChange?(changes: readonly Access[], session: Session): Eventually<void>;
  /** What it returns joins the result as a note for the model. */
  afterTool?(
    call: ToolCall,
    result: ToolMessage,
    session: Session,
  ): Eventually<string | undefined>;
  /** What it returns stays in the context, word for word. */
  beforeCompaction?(
    session: Session,
    trigger: 'auto' | 'manual',
  ): Eventually<string | undefined>;
  /** What it returns goes to the model, and the turn goes on. */
  beforeStop?(session: Session): Eventually<string | undefined>;
  /** Before the turn's first message is recorded. */
  onTurnStart?(session: Session): Eventually<void>;
  /** However the turn ended. */
  onTurnEnd?(session: Session): Eventually<void>;
  onSessionEnd?(session: Session): Eventually<void>;
  dispose?(): Eventually<void>;
}

export function defineExtension(extension: Extension): Extension {
  return extension;
}

/** State that a feature keeps for each session, made on first use. */
export function perSession<T>(
  create: (session: Session) => T,
): (session: Session) => T {
  const values = new WeakMap<Session, T>();
  return (session) => {
    if (!values.has(session)) values.set(session, create(session));
    return values.get(session) as T;
  };
}

/** Calls one hook of each extension in order, and keeps what they say. */
export async function collectNotes(
  extensions: readonly Extension[],
  hook: (extension: Extension) => Eventually<string | undefined>,
): Promise<TextPart[]> {
  const notes: TextPart[] = [];
  for (const extension of extensions) {
    const text = await hook(extension);
    if (text) notes.push(note(text));
  }
  return notes;
}
