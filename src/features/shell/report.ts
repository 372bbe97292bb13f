import type { Session } from '../../agent/session.ts';
import type { ToolResult } from '../../agent/tool.ts';
import type { Job } from './job.ts';

/** The job's new output and then `status`, within the session's limit. */
export async function report(
  job: Job,
  session: Session,
  { status, filter }: { status?: string; filter?: RegExp },
): Promise<ToolResult> {
  const { command, exitCode } = job;
  const footer = status ? `\n[${status}]` : '';
  const output = await job.take(session.resultLimit - footer.length, filter);
  return {
    content: (output || '(no output)') + footer,
    view: { kind: 'terminal', command, output, exitCode },
  };
}
