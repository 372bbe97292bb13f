import { realpath } from 'node:fs/promises';
import type { ToolResult } from '../../agent/tool.ts';
import { redoIfChanged, writeFileSafely } from '../../platform/safe-write.ts';
import type { View } from '../../protocol/view.ts';
import { newSyntaxError } from '../../services/code/syntax.ts';
import { type Document, fingerprint } from './document.ts';
import { toLf } from './line-ends.ts';
import { makePatch } from './patch.ts';
import type { Target } from './target.ts';

/** A write that is worked out in full, but not yet saved. */
export interface PlannedWrite {
  target: Target;
  /** Absent for a new file. */
  before: Document | undefined;
  after: Document;
  /** For the model. */
  summary: string;
}

export function viewOf({ target, before, after }: PlannedWrite): View {
  const patch = makePatch(toLf(before?.text ?? ''), toLf(after.text));
  return { kind: 'diff', path: target.name, patch };
}

/** Plans again, on the new text, if another program changes the file meanwhile. */
export function planAndSave(
  plan: () => Promise<PlannedWrite>,
): Promise<ToolResult> {
  return redoIfChanged(async () => save(await plan()));
}

async function save(change: PlannedWrite): Promise<ToolResult> {
  const { target, before, after } = change;
  const expected = before?.bytes ?? null;
  await writeFileSafely(target.path, after.bytes, { expected });
  // An edit must not vouch for someone else's change that the model never saw.
  const path = await realpath(target.path);
  const seen = target.seen.get(path);
  const knewAll =
    !before?.text ||
    (seen?.unread.length === 0 && seen.hash === fingerprint(before));
  if (knewAll) target.seen.set(path, fingerprint(after));
  const error = await newSyntaxError(
    target.path,
    toLf(before?.text ?? ''),
    toLf(after.text),
  )
    // The file is saved, so a parser that gives up must not make the call fail.
    .catch(() => undefined);
  const content = error ? `${change.summary}\n${error}` : change.summary;
  return { content, view: viewOf(change) };
}
