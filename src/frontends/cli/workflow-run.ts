import type { Session } from '../../agent/session.ts';
import { App } from '../../app/app.ts';
import { unavailableModel } from '../../app/models.ts';
import { describeRun, describeStep } from '../../features/workflow/describe.ts';
import { needsModel } from '../../features/workflow/prepare.ts';
import type { RunOptions, RunResult } from '../../features/workflow/run.ts';
import type { RunStatus } from '../../features/workflow/run-log.ts';
import { UsageError } from '../../platform/errors.ts';
import { onStopSignal } from '../../platform/signals.ts';
import { writeErr, writeOut } from '../../platform/stdio.ts';
import type { SessionIdentity } from '../../protocol/identity.ts';
import { toReport } from '../../protocol/report.ts';
import type { Config } from '../../services/config/index.ts';
import type { Workflow } from '../../services/workflow/schema.ts';
import { printJson } from '../print/output.ts';
import { reportProgress } from '../print/progress.ts';
import type { RunFlags } from './options.ts';
import { prepareStart, startNotices } from './start.ts';

export interface Flags extends RunFlags {
  json?: boolean;
  input?: string[];
  answer?: string;
}

interface WorkflowJob {
  workflow: Workflow;
  /** Of the session that last had the run, if this resumes one. */
  inherit?: SessionIdentity;
  run(options: RunOptions): Promise<RunResult>;
}

const EXIT_CODES: Record<RunStatus, number> = {
  succeeded: 0,
  failed: 1,
  paused: 4,
  interrupted: 130,
};

/** Runs the planned workflow with nobody attending, and prints how it ended. */
export async function carryOut(
  flags: Flags,
  plan: (app: App) => Promise<WorkflowJob>,
): Promise<void> {
  const start = await prepareStart('', flags);
  const { config } = start;
  const app = new App(config);
  try {
    const job = await plan(app);
    const options = { ...start.session, inherit: job.inherit, attended: false };
    const session = await app.openSession(options).catch((error) => {
      if (!(error instanceof UsageError) || needsModel(job.workflow))
        throw error;
      return app.openSession({ ...options, model: unavailableModel(error) });
    });
    for (const notice of startNotices(start, session))
      writeErr(`minicode: ${notice}`);
    const result = await job.run(watch(session, config));
    if (flags.outputFormat === 'json') printJson(reportOf(result, session));
    else
      (result.status === 'succeeded' ? writeOut : writeErr)(
        describeRun(result),
      );
    process.exitCode = EXIT_CODES[result.status];
  } finally {
    await app.close();
  }
}

function watch(session: Session, config: Config): RunOptions {
  const logLevel = config.get((all) => all.logLevel) ?? 'warn';
  session.subscribe(reportProgress(logLevel));
  onStopSignal(() => session.interrupt());
  return {
    session,
    config,
    onStep(event) {
      const line = describeStep(event);
      if (line && logLevel !== 'silent') writeErr(line);
    },
  };
}

function reportOf(result: RunResult, session: Session): object {
  const { status, steps, outputs = {}, pause = null } = result;
  const { usage, denied } = toReport(result.turn);
  const ok = status === 'succeeded';
  const error = ok ? null : describeRun(result);
  return {
    ok,
    status,
    workflow: result.name,
    run_id: result.id,
    session_id: session.id,
    error,
    outputs,
    steps,
    pause,
    usage,
    denied,
  };
}
