import type { Access } from '../protocol/access.ts';
import {
  type AssistantMessage,
  type ContentPart,
  note,
  type TextPart,
  type ToolCall,
  type ToolMessage,
} from '../protocol/message.ts';
import type { AuditEvent } from '../services/audit/trail.ts';
import type { ModelRequest } from '../services/llm/provider.ts';
import type { PermissionDecision } from './decision.ts';
import type { Session } from './session.ts';
import type { SlashCommand } from './slash.ts';
import type { Eventually, Tool } from './tool.ts';
import type { Turn, TurnEnding, TurnFailure } from './turn.ts';

export type AskModel = (request: ModelRequest) => Promise<AssistantMessage>;

export interface BeforeTool {
  /** Refuses the call, with this reason. */
  deny?: string;
  /** Asks the user, with this reason, even if permissions would not. */
  ask?: string;
  /** Answers yes where the mode would ask. It lifts no deny or ask rule. */
  allow?: boolean;
  /** Replaces the arguments, which are then validated and judged anew. */
  input?: ToolCall['input'];
}

/**
 * A feature, as the kernel sees it. One instance serves every session. The
 * table in docs/architecture.md gives the hooks' order, what a throw does, and
 * which of them run for children.
 */
export interface Extension {
  name: string;
  tools?: readonly Tool[];
  commands?: readonly SlashCommand[];
  /**
   * Tools that come and go. They answer to their names, but are in no request:
   * the extension tells the model of them, in a note or through a tool.
   */
  laterTools?(session: Session): readonly Tool[];
  /** Keeps a tool out of the prompt, unless the user picked it. A call still finds it. */
  hidesTool?(name: string, session: Session): boolean;
  /** Its hooks run the user's code, which may change files. */
  runsUserCode?: boolean;
  /** Commands that come and go. A fixed command of the same name wins. */
  laterCommands?(session: Session): readonly SlashCommand[];
  /** A tool or command called `name` is not there: wait, if it may yet come. */
  awaitName?(name: string, session: Session): Eventually<void>;
  /** More extensions, which are loaded once, before the first session opens. */
  load?(): Eventually<readonly Extension[]>;
  onSessionStart?(
    session: Session,
    source: 'startup' | 'resume' | 'fork',
  ): Eventually<void>;
  /**
   * Added to the start of the system prompt, which a local server computes once
   * for all projects. It must hold nothing of the project's or the user's.
   */
  fixedPrompt?(session: Session): Eventually<string | undefined>;
  /** Added to the system prompt. Asked once a session, so it must not vary. */
  promptSection?(session: Session): Eventually<string | undefined>;
  /**
   * What it returns joins the user's message; text as a note. Throw to refuse
   * the prompt. For a child, `prompt` is empty: no person wrote it.
   */
  onPrompt?(
    prompt: string,
    session: Session,
  ): Eventually<string | ContentPart[] | undefined>;
  /** What it returns follows the prompt as a note, and again after a fresh start. */
  brief?(session: Session): Eventually<string | undefined>;
  /** How a prompt is worked on, in place of the loop alone. The first one wins. */
  strategy?(session: Session, turn: Turn): Promise<TurnEnding>;
  /** May change a request before it calls `next`, and the reply afterwards. */
  aroundModel?(
    request: ModelRequest,
    next: AskModel,
    session: Session,
  ): Promise<AssistantMessage>;
  beforeTool?(
    call: ToolCall,
    session: Session,
  ): Eventually<BeforeTool | undefined>;
  /** Sees every permission decision before it takes effect. A throw stops the call. */
  onDecision?(decision: PermissionDecision, session: Session): Eventually<void>;
  /**
   * A permitted call is about to change things: write these paths (resolved,
   * and locked), or run a command or tool that could touch anything.
   */
  beforeChange?(changes: readonly Access[], session: Session): Eventually<void>;
  /** That call has run. Returns the files that it changed, from the working folder. */
  listChanges?(
    changes: readonly Access[],
    session: Session,
  ): Eventually<string[] | undefined>;
  /** A file's bytes before this turn: null if there was none, undefined if unknown. */
  contentBeforeTurn?(
    path: string,
    session: Session,
  ): Eventually<Uint8Array | null | undefined>;
  /** That call is over, and so are its after-tool hooks. */
  afterChange?(changes: readonly Access[], session: Session): Eventually<void>;
  /**
   * What it returns joins the result as a note for the model. `result.changed`
   * lists the files that the call changed, a command's too.
   */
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
  /** A reply's calls have all run. What it returns goes to the model. */
  afterStep?(session: Session): Eventually<string | undefined>;
  /** What it returns goes to the model, and the turn goes on. */
  beforeStop?(session: Session): Eventually<string | undefined>;
  /** The turn is about to fail. What it returns goes to the model, which tries afresh. */
  retry?(
    failure: TurnFailure,
    session: Session,
  ): Eventually<string | undefined>;
  /** Before the turn's first message is recorded. */
  onTurnStart?(session: Session): Eventually<void>;
  /** However the turn ended. */
  onTurnEnd?(session: Session): Eventually<void>;
  /** The user has undone or redone a turn's changes. */
  onUndo?(event: AuditEvent, session: Session): Eventually<void>;
  onSessionEnd?(session: Session): Eventually<void>;
  dispose?(): Eventually<void>;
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
