import type { ZodType } from 'zod';
import type { Access } from '../protocol/access.ts';
import type { ContentPart, JsonObject } from '../protocol/message.ts';
import type { View } from '../protocol/view.ts';
import type { Session } from './session.ts';

export type Eventually<T> = T | Promise<T>;

export interface ToolContext {
  session: Session;
  callId: string;
  /** The session's working folder; relative paths start here. */
  cwd: string;
  signal: AbortSignal;
  /** Whether a command must run in the sandbox. Known once it may run. */
  sandboxed: boolean;
  /** Shows how a running call is getting on; each view replaces the last. */
  progress(view: View): void;
  /** False for a file that a search must leave out, such as a secret one. */
  mayRead(path: string): boolean;
  /**
   * Has an access that turns up while running, such as a redirect, judged like
   * the declared ones. Rejects with a message for the model on a refusal.
   */
  permit(access: Access): Promise<void>;
}

export interface ToolResult {
  /** For the model. */
  content: string | ContentPart[];
  /** For the screen; without it, front ends show `content`. */
  view?: View;
  isError?: boolean;
}

/**
 * Only the pipeline calls `run`, and a tool never asks for permission. To
 * fail, throw an `Error` whose message tells the model how to fix the call.
 */
export interface Tool<Input = unknown> {
  name: string;
  /** Sent with every request, unless `deferred`: keep it short. */
  description: string;
  /** In `z.lazy`, it is not built at every start. */
  input: ZodType<Input>;
  /** The JSON Schema to show the model, for a tool that brings its own. */
  parameters?: JsonObject;
  /**
   * Leaves the schema out of requests. The prompt names the tool with this
   * line, and the model is told the rest on demand.
   */
  deferred?: string;
  /** No prompt names it. It is there for models that were trained to call it. */
  unlisted?: boolean;
  /** It starts children. Neighbouring calls of it run together, and no child gets it. */
  spawns?: boolean;
  /** The names of tools that come later, and only with this one. */
  companions?: readonly string[];
  /**
   * Rewrites arguments that mean something other than they say, before they are
   * validated or any hook sees them. `tell` adds a note to the result.
   */
  adapt?(
    input: JsonObject,
    session: Session,
    tell: (text: string) => void,
  ): Eventually<JsonObject>;
  /** The call's subject in one line, such as a path or a command. */
  title?(input: Input): string;
  /** Omitted means opaque: the call could do anything. */
  accesses?(input: Input, context: ToolContext): Eventually<Access[]>;
  /** What a person sees when asked to approve. Throws if `run` would fail. */
  preview?(input: Input, context: ToolContext): Eventually<View>;
  run(input: Input, context: ToolContext): Eventually<string | ToolResult>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
