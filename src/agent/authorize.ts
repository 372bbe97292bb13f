import type { Access } from '../protocol/access.ts';
import type { Turn } from './loop.ts';
import type { Job } from './pipeline.ts';

/** Throws a message for the model unless the call may run. */
export async function authorize(
  { call, title, context }: Job,
  accesses: readonly Access[],
  turn: Turn,
): Promise<void> {
  const verdict = context.session.permissions.judge(accesses);
  if (verdict.decision === 'allow') return;
  const { reason } = verdict;
  turn.result.denied.push({
    tool: call.name,
    input: call.input,
    reason,
    rules: [],
  });
  context.session.notify(
    'warning',
    `Refused ${call.name}(${title}): ${reason}.`,
  );
  throw new Error(`Permission denied: ${reason}.`);
}
