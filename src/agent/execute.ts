import { messageOf } from '../platform/errors.ts';
import { realPath, shortPath } from '../platform/paths.ts';
import type { Access } from '../protocol/access.ts';
import { note, type ToolMessage } from '../protocol/message.ts';
import type { Verdict } from '../services/permission/verdict.ts';
import { collectNotes } from './extension.ts';
import { type PreparedCall, throwIfStopped } from './prepare.ts';
import { failure, toMessage } from './result.ts';

/** Never rejects: a failure is the result. */
export async function execute(
  prepared: PreparedCall,
  accesses: readonly Access[],
  verdict: Verdict,
): Promise<ToolMessage> {
  const { call, context } = prepared;
  const { session } = context;
  prepared.permitted.push(...accesses);
  context.sandboxed = verdict.sandboxed ?? false;
  const changes = verdict.readOnly ? [] : changesIn(accesses);
  // What a child changes in a worktree of its own is no change of the turn's.
  const isIsolated = session.cwd !== session.root.cwd;
  const written = changes.flatMap((access) =>
    access.kind === 'write' ? [access.path] : [],
  );
  const result = await session.setup.locks
    .hold(written, () => run(prepared, isIsolated ? [] : changes))
    .catch((error) => failure(call, error));
  result.parts = [...result.parts, ...prepared.notes];

  const { extensions } = session.setup;
  const watchers = changes.length > 0 && !isIsolated ? extensions : [];
  const named = result.isError ? [] : [...written, ...(verdict.writes ?? [])];
  const changed = new Set(named.map((path) => shortPath(path, session.cwd)));
  for (const extension of watchers) {
    const found = await extension.listChanges?.(changes, session.root);
    for (const path of found ?? []) changed.add(path);
  }
  if (changed.size > 0) result.changed = [...changed];
  const total = session.root.turn?.result;
  if (total && !isIsolated)
    total.changedFiles = [...new Set([...total.changedFiles, ...changed])];

  const notes = await collectNotes(extensions, (extension) =>
    extension.afterTool?.(call, result, session),
  ).catch((error) => [note(messageOf(error))]);
  for (const extension of watchers)
    await extension.afterChange?.(changes, session.root);
  return { ...result, parts: [...result.parts, ...notes] };
}

async function run(
  { call, tool, input, context }: PreparedCall,
  changes: readonly Access[],
): Promise<ToolMessage> {
  const { session, signal } = context;
  for (const extension of changes.length > 0 ? session.setup.extensions : []) {
    await extension.beforeChange?.(changes, session.root);
  }
  throwIfStopped(signal);
  return toMessage(call, await tool.run(input, context));
}

function changesIn(accesses: readonly Access[]): Access[] {
  return accesses
    .filter(({ kind }) => kind !== 'read' && kind !== 'reach')
    .map((access) =>
      'path' in access ? { ...access, path: realPath(access.path) } : access,
    );
}
