import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { head, oneLine } from '../../platform/clip.ts';
import type { Job } from './job.ts';
import { backgroundJobs } from './jobs.ts';

const COMMAND_CHARS = 200;

/** `/tasks`: lists the background commands, shows one's output, or stops it. */
export async function tasks(
  args: string,
  session: Session,
): Promise<string | CommandResult> {
  const jobs = backgroundJobs(session);
  if (jobs.size === 0) return 'There are no background commands.';
  if (!args) {
    const lines = [...jobs].map(([id, job]) => describe(id, job));
    const help = '/tasks ID shows its output, and /tasks stop ID ends it.';
    return [...lines, help].join('\n');
  }
  const [, stop, given = ''] =
    /^(?:(stop|kill)\s+)?(?:bash_)?(.*)$/is.exec(args) ?? [];
  const id = `bash_${given}`;
  const job = jobs.get(id);
  if (!job)
    throw new Error(
      `There is no background command ${given}. /tasks lists them.`,
    );
  if (stop) {
    if (job.exitCode === undefined) await job.stop('Stopped by the user');
    else await job.process.kill();
    return describe(id, job);
  }
  const { command, exitCode } = job;
  const output = await job.recent();
  return {
    views: [{ kind: 'terminal', command, output, exitCode }],
    text: `${id}  ${job.status}`,
  };
}

function describe(id: string, { status, command }: Job): string {
  return `${id}  ${status}  ${oneLine(head(command, COMMAND_CHARS))}`;
}
