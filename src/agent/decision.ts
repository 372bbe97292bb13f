import type { Access } from '../protocol/access.ts';
import type { JsonObject } from '../protocol/message.ts';
import type { Verdict, VerdictSource } from '../services/permission/verdict.ts';
import type { Session } from './session.ts';

interface Subject {
  tool: string;
  input: JsonObject;
  accesses: readonly Access[];
}

/** The last word on whether something may be done. */
export interface PermissionDecision extends Subject {
  allowed: boolean;
  source: VerdictSource;
  /** Why it was refused, or empty. */
  reason: string;
  sandboxed: boolean;
}

/** Tells the `onDecision` hooks. A question that is still open counts as a refusal. */
export async function announceDecision(
  session: Session,
  subject: Subject,
  { decision, source, reason, sandboxed = false }: Verdict,
): Promise<void> {
  const made = {
    ...subject,
    allowed: decision === 'allow',
    source,
    reason,
    sandboxed: sandboxed && decision === 'allow',
  };
  for (const extension of session.setup.extensions)
    await extension.onDecision?.(made, session);
}
