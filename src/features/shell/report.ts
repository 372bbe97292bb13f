import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import type { Job } from './job.ts';
import { SandboxNotes } from './sandbox-notes.ts';

/** Room in a result for what the sandbox has to say. */
const NOTES_CHARS = 500;

interface Ending {
  status?: string;
  filter?: RegExp;
  isError?: boolean;
}

/**
 * Makes a result of the job's new output, once `wait` is over. Until then, the
 * user is asked about what a sandboxed command needs to have opened.
 */
export async function follow(
  job: Job,
  context: ToolContext,
  host: Host,
  wait: () => Promise<Ending>,
): Promise<ToolResult> {
  const notes = new SandboxNotes(job, context, host);
  const { status, filter, isError } = await notes.attend(wait);
  const { command, exitCode } = job;
  const footer = status ? `\n[${status}]` : '';
  const reserved = footer.length + (job.sandboxed ? NOTES_CHARS : 0);
  const output = await job.take(context.session.resultLimit - reserved, filter);
  const said = (await notes.about(output)).map((note) => `\n[${note}]`);
  return {
    content: (output || '(no output)') + said.join('') + footer,
    view: { kind: 'terminal', command, output, exitCode },
    ...(isError && { isError }),
  };
}
