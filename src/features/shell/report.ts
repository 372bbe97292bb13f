import type { Session } from '../../agent/session.ts';
import type { ToolResult } from '../../agent/tool.ts';
import type { Sandbox } from '../../platform/sandbox/index.ts';
import type { Job } from './job.ts';
import { announceUndone, BLOCKED, looksBlocked } from './sandbox-notes.ts';

/** The job's new output and then `status`, within the session's limit. */
export async function report(
  job: Job,
  session: Session,
  sandbox: Sandbox,
  { status, filter }: { status?: string; filter?: RegExp },
): Promise<ToolResult> {
  const { command, exitCode } = job;
  const undone = announceUndone(sandbox.undone(session), session);
  const footer = undone + (status ? `\n[${status}]` : '');
  const reserved = footer.length + (job.sandboxed ? BLOCKED.length : 0);
  const output = await job.take(session.resultLimit - reserved, filter);
  const hint = job.sandboxed && looksBlocked(output) ? BLOCKED : '';
  return {
    content: (output || '(no output)') + hint + footer,
    view: { kind: 'terminal', command, output, exitCode },
  };
}
