import { statSync } from 'node:fs';
import { perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { SpareWatcher } from '../../platform/if-killed.ts';
import type { Launch } from '../../platform/process.ts';
import type { StartProcess } from '../../platform/sandbox/index.ts';
import type { Filter } from '../../services/secrets/project-secrets.ts';
import { Job } from './job.ts';

/** A session's background commands, by id. */
export const backgroundJobs = perSession(() => new Map<string, Job>());

/** The commands that a call is waiting for, each with the way to stop waiting. */
export const foregroundJobs = perSession(() => new Map<Job, () => void>());

/** Lets the turn go on while its command runs. Returns false if there is none. */
export function sendToBackground(session: Session): boolean {
  const waiting = [...foregroundJobs(session).values()];
  for (const send of waiting) send();
  return waiting.length > 0;
}

/** Owns every command's processes, so that none outlives its session. */
export class Jobs {
  /** The jobs that still have processes. */
  readonly #live = new Map<Job, Session>();
  readonly #spareWatcher = new SpareWatcher();

  readonly #killAllNow = (): void => {
    for (const job of this.#live.keys()) job.process.killNow();
  };

  start(
    command: string,
    launch: Launch,
    session: Session,
    startInSandbox?: StartProcess,
    filters?: readonly Filter[],
  ): Job {
    // Otherwise the error would say that the shell is missing.
    if (!statSync(launch.cwd, { throwIfNoEntry: false })) {
      throw new Error(`The working folder ${launch.cwd} no longer exists.`);
    }
    const job = new Job(
      command,
      launch,
      session.outputDir,
      this.#spareWatcher,
      startInSandbox,
      filters,
    );
    if (this.#live.size === 0) process.on('exit', this.#killAllNow);
    this.#live.set(job, session);
    void job.process.gone.then(() => {
      this.#live.delete(job);
      if (this.#live.size === 0) process.off('exit', this.#killAllNow);
    });
    return job;
  }

  /** Gives the job an id by which its session can find it. */
  remember(job: Job, session: Session): string {
    const jobs = backgroundJobs(session);
    const id = `bash_${jobs.size + 1}`;
    jobs.set(id, job);
    void job.finished.then(() => {
      if (job.hasTerminal || job.wasStopped) return;
      session.notify('info', `${id} has ended: ${job.status}.`);
    });
    return id;
  }

  find(id: string, session: Session): Job {
    const jobs = backgroundJobs(session);
    const job = jobs.get(id);
    if (job) return job;
    const known = [...jobs.keys()].join(', ') || 'none';
    throw new Error(`No background command is called ${id}. Known: ${known}.`);
  }

  /** Ends the jobs of one session, or of all. */
  async end(session?: Session): Promise<void> {
    const ending = [...this.#live]
      .filter(([, owner]) => !session || owner === session)
      .map(([job]) => job.stop('Ended with its session'));
    await Promise.all(ending);
  }
}
