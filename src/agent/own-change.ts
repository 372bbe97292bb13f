import type { Session } from './session.ts';

/**
 * Runs `write`, which changes `paths` outside any tool call, so that undo and
 * the check hear of it as of any other change. The caller holds their locks.
 */
export async function announceWrites(
  { setup: { extensions }, root }: Session,
  paths: readonly string[],
  write: () => Promise<void>,
): Promise<void> {
  const changes = paths.map((path) => ({ kind: 'write', path }) as const);
  for (const one of extensions) await one.beforeChange?.(changes, root);
  try {
    await write();
  } finally {
    for (const one of extensions) await one.listChanges?.(changes, root);
    for (const one of extensions) await one.afterChange?.(changes, root);
  }
}
