import type { Access } from '../protocol/access.ts';
import {
  note,
  type TextPart,
  type ToolCall,
  type ToolMessage,
} from '../protocol/message.ts';
import type { View } from '../protocol/view.ts';
import { permit } from './authorize.ts';
import type { BeforeTool } from './extension.ts';
import { toMessage } from './result.ts';
import type { Session } from './session.ts';
import { awaitName } from './slash.ts';
import type { Tool, ToolContext } from './tool.ts';
import type { Turn } from './turn.ts';

/** A call that names a real tool and has valid arguments. */
export interface PreparedCall {
  /** With the tool's own name and the coerced arguments. */
  call: ToolCall;
  tool: Tool;
  input: unknown;
  title: string;
  /** What the before-tool hooks said. */
  hookResults: BeforeTool[];
  /** Tell the model how its arguments were taken. */
  notes: TextPart[];
  /** What the call has been allowed so far. */
  permitted: Access[];
  context: ToolContext;
}

/** Resolves to a call that is ready to run, or to the answer where there is nothing to run. */
export async function prepare(
  session: Session,
  turn: Turn,
  given: ToolCall,
): Promise<PreparedCall | ToolMessage> {
  const { signal } = turn;
  if (given.fault) throw new Error(given.fault);
  throwIfStopped(signal);
  const missing = session.tools.missing(given);
  if (missing) await awaitName(session, missing);
  const found = session.tools.lookUp(given);
  if ('description' in found) return toMessage(given, found.description);

  const { tool } = found;
  const notes: TextPart[] = [];
  const adapted = await tool.adapt?.(found.input, session, (text) =>
    notes.push(note(text)),
  );
  const call = { ...given, name: tool.name, input: adapted ?? found.input };
  const hookResults: BeforeTool[] = [];
  let input = session.tools.parse(tool, call.input);
  for (const extension of session.setup.extensions) {
    const said = await extension.beforeTool?.(call, session);
    if (said) hookResults.push(said);
    if (said?.deny) break;
    if (said?.input) {
      call.input = said.input;
      input = session.tools.parse(tool, call.input);
    }
  }
  const context: ToolContext = {
    session,
    signal,
    callId: call.id,
    cwd: session.cwd,
    progress: (view) => show(prepared, view),
    sandboxed: false,
    mayRead: (path) => session.permissions.mayRead(path),
    permit: (access) => permit(prepared, access, turn),
  };
  const prepared: PreparedCall = {
    call,
    tool,
    input,
    context,
    hookResults,
    notes,
    permitted: [],
    title: tool.title?.(input) ?? '',
  };
  return prepared;
}

export async function accessesOf({
  tool,
  input,
  context,
}: PreparedCall): Promise<Access[]> {
  return tool.accesses?.(input, context) ?? [{ kind: 'opaque' }];
}

export function show(
  { call, title, context }: PreparedCall,
  view?: View,
): void {
  const { id: callId, name } = call;
  context.session.emit({ type: 'tool', callId, name, title, view });
}

export function throwIfStopped(signal: AbortSignal): void {
  if (signal.aborted) throw new Error('Not run: the user interrupted.');
}
