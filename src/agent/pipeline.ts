import { messageOf } from '../platform/errors.ts';
import { realPath, shortPath } from '../platform/paths.ts';
import type { Access } from '../protocol/access.ts';
import {
  type JsonObject,
  note,
  type ToolCall,
  type ToolMessage,
} from '../protocol/message.ts';
import type { View } from '../protocol/view.ts';
import { allow, type Verdict } from '../services/permission/verdict.ts';
import { authorize, permit } from './authorize.ts';
import { type BeforeTool, collectNotes } from './extension.ts';
import type { Session } from './session.ts';
import { awaitName } from './slash.ts';
import { Spiller } from './spill.ts';
import type { Tool, ToolContext, ToolResult } from './tool.ts';
import type { Turn } from './turn.ts';

/** A call that names a real tool and has valid arguments. */
export interface Job {
  /** With the tool's own name and the mended arguments. */
  call: ToolCall;
  tool: Tool;
  input: unknown;
  title: string;
  /** What the before-tool hooks said. */
  opinions: BeforeTool[];
  /** What the call has been allowed so far. */
  permitted: Access[];
  context: ToolContext;
}

interface Manner {
  /** Takes each result as it is ready. By default it joins the conversation. */
  deliver?(result: ToolMessage): void;
  /** The user gave the call, so it needs no permission. */
  byUser?: boolean;
}

/** Runs one call that no reply made. Its result stays out of the conversation. */
export async function callTool(
  session: Session,
  turn: Turn,
  name: string,
  input: JsonObject,
  manner?: Manner,
): Promise<ToolMessage> {
  const call: ToolCall = {
    type: 'call',
    id: `own_${Bun.randomUUIDv7('base64url')}`,
    name,
    input,
  };
  const [result] = await runCalls(session, turn, [call], {
    deliver() {},
    ...manner,
  });
  return result as ToolMessage;
}

/**
 * Runs one reply's calls, and gives exactly one result for each, in call
 * order. Neighbouring reads run together; anything else runs alone, so that it
 * sees what the calls before it did.
 */
export async function runCalls(
  session: Session,
  turn: Turn,
  calls: readonly ToolCall[],
  { deliver = (result) => session.record(result), byUser }: Manner = {},
): Promise<ToolMessage[]> {
  const results: ToolMessage[] = [];
  const running: Promise<ToolMessage>[] = [];
  const spiller = new Spiller(session, calls.length);
  const drain = async (): Promise<void> => {
    for (const pending of running.splice(0)) {
      const whole = session.setup.redact(await pending);
      const result = await spiller.fit(whole);
      deliver(result);
      results.push(result);
    }
  };

  for (const call of calls) {
    try {
      const job = await prepare(session, turn, call);
      if ('role' in job) {
        running.push(Promise.resolve(job));
        continue;
      }
      const accesses = await accessesOf(job);
      const onlyReads =
        accesses.length > 0 && accesses.every(({ kind }) => kind === 'read');
      const together = onlyReads || job.tool.spawns;
      if (!together) await drain();
      show(job);
      const verdict = byUser
        ? allow()
        : await authorize(job, accesses, turn).catch((error) =>
            failure(job.call, error),
          );
      const result =
        'role' in verdict
          ? Promise.resolve(verdict)
          : execute(job, accesses, verdict);
      running.push(
        result.then((message) => ({ ...message, title: job.title })),
      );
      if (!together) await drain();
    } catch (error) {
      running.push(Promise.resolve(failure(call, error)));
    }
  }
  await drain();
  return results;
}

/** Resolves to a job, or to the answer where there is nothing to run. */
async function prepare(
  session: Session,
  turn: Turn,
  given: ToolCall,
): Promise<Job | ToolMessage> {
  const { signal } = turn;
  if (given.fault) throw new Error(given.fault);
  throwIfStopped(signal);
  const missing = session.tools.missing(given);
  if (missing) await awaitName(session, missing);
  const found = session.tools.lookUp(given);
  if ('description' in found) return toMessage(given, found.description);

  const { tool } = found;
  const call = { ...given, name: tool.name, input: found.input };
  const opinions: BeforeTool[] = [];
  let input = session.tools.parse(tool, call.input);
  for (const extension of session.setup.extensions) {
    const said = await extension.beforeTool?.(call, session);
    if (said) opinions.push(said);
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
    progress: (view) => show(job, view),
    sandboxed: false,
    mayRead: (path) => session.permissions.mayRead(path),
    permit: (access) => permit(job, access, turn),
  };
  const job: Job = {
    call,
    tool,
    input,
    context,
    opinions,
    permitted: [],
    title: tool.title?.(input) ?? '',
  };
  return job;
}

async function accessesOf({ tool, input, context }: Job): Promise<Access[]> {
  return tool.accesses?.(input, context) ?? [{ kind: 'opaque' }];
}

function changesIn(accesses: readonly Access[]): Access[] {
  return accesses
    .filter(({ kind }) => kind !== 'read' && kind !== 'reach')
    .map((access) =>
      'path' in access ? { ...access, path: realPath(access.path) } : access,
    );
}

/** Never rejects: a failure is the result. */
async function execute(
  job: Job,
  accesses: readonly Access[],
  verdict: Verdict,
): Promise<ToolMessage> {
  const { call, context } = job;
  const { session } = context;
  job.permitted.push(...accesses);
  context.sandboxed = verdict.sandboxed ?? false;
  const changes = verdict.readOnly ? [] : changesIn(accesses);
  const written = changes.flatMap((access) =>
    access.kind === 'write' ? [access.path] : [],
  );
  const result = await session.setup.locks
    .hold(written, () => run(job, changes))
    .catch((error) => failure(call, error));
  const notes = await collectNotes(session.setup.extensions, (extension) =>
    extension.afterTool?.(call, result, session),
  ).catch((error) => [note(messageOf(error))]);
  const changed = [...written, ...(verdict.writes ?? [])].map((path) =>
    shortPath(path, session.cwd),
  );
  return {
    ...result,
    parts: [...result.parts, ...notes],
    changed: result.isError || changed.length === 0 ? undefined : changed,
  };
}

async function run(
  { call, tool, input, context }: Job,
  changes: readonly Access[],
): Promise<ToolMessage> {
  const { session, signal } = context;
  for (const extension of changes.length > 0 ? session.setup.extensions : []) {
    await extension.beforeChange?.(changes, session.root);
  }
  throwIfStopped(signal);
  return toMessage(call, await tool.run(input, context));
}

function show({ call, title, context }: Job, view?: View): void {
  const { id: callId, name } = call;
  context.session.emit({ type: 'tool', callId, name, title, view });
}

function throwIfStopped(signal: AbortSignal): void {
  if (signal.aborted) throw new Error('Not run: the user interrupted.');
}

function failure(call: ToolCall, error: unknown): ToolMessage {
  return toMessage(call, { content: messageOf(error), isError: true });
}

function toMessage(call: ToolCall, output: string | ToolResult): ToolMessage {
  const result: ToolResult =
    typeof output === 'string' ? { content: output } : output;
  const { content, view, isError = false } = result;
  const parts: ToolMessage['parts'] =
    typeof content === 'string'
      ? [{ type: 'text', text: content || '(no output)' }]
      : content;
  return {
    role: 'tool',
    callId: call.id,
    name: call.name,
    parts,
    isError,
    view,
  };
}
