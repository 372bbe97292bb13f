import type { StepEvent } from '../../../features/workflow/frame.ts';
import {
  needsModel,
  resolveInputs,
} from '../../../features/workflow/prepare.ts';
import { flagsOf } from '../../../features/workflow/rights.ts';
import {
  type RunOptions,
  type RunResult,
  resumeWorkflow,
  runWorkflow,
} from '../../../features/workflow/run.ts';
import {
  RunLog,
  runIds,
  startOfRun,
} from '../../../features/workflow/run-log.ts';
import { messageOf } from '../../../platform/errors.ts';
import { DEFAULT_BOT } from '../../../protocol/bot.ts';
import type { SessionIdentity } from '../../../protocol/identity.ts';
import type { RunSummary, StepProgress } from '../../../protocol/workflow.ts';
import type { Step, Workflow } from '../../../services/workflow/schema.ts';
import type { Hub } from '../hub.ts';
import type { OpenSession } from '../open-session.ts';
import { HttpError } from '../route.ts';
import { RunFeed } from './feed.ts';

const PATH = '/api/workflow-runs';
const ROUND_OR_RETRY = /\[\d+\]|~\d+/g;
/** Each has to be read whole, so the list stops here. */
const MAX_LISTED = 50;

interface LiveRun {
  open: OpenSession;
  feed: RunFeed;
}

/** A run, and the session that it runs in. */
interface Started {
  id: string;
  runId: string;
}

/** The project's workflow runs. Their logs are the record, so they outlast the server. */
export class Runs {
  private readonly live = new Map<string, LiveRun>();
  private readonly resuming = new Map<string, Promise<Started>>();

  constructor(private readonly hub: Hub) {}

  /** Newest first. */
  list(): RunSummary[] {
    return Array.from(this.logs().take(MAX_LISTED), (log) => {
      const { workflow, file, identity } = log.started;
      const live = this.live.get(log.id);
      return {
        runId: log.id,
        sessionId: live?.open.session.id ?? log.session,
        workflow: workflow.name,
        file,
        startedAt: startOfRun(log.id),
        status: live ? 'running' : log.status,
        mode: identity?.mode,
        flags: flagsOf(log.started),
        repeats: log.repeats,
      };
    });
  }

  /** `id` is the run's or its session's. */
  feed(id: string): RunFeed {
    const live = this.findLive(id);
    if (live) return live.feed;
    const log = this.log(id);
    const feed = replay(log);
    const { status, end } = log;
    if (status !== 'running') {
      const { error, outputs } = end ?? {};
      feed.publish({ type: 'end', runId: log.id, status, error, outputs });
    }
    return feed;
  }

  stop(id: string): void {
    const live = this.findLive(id);
    const log = live ? undefined : this.log(id);
    if (log && log.status !== 'running') return;
    // A chat may be running it with /workflow.
    const open = live?.open ?? this.hub.lookUp(log?.session ?? '');
    if (!open) throw new HttpError(409, 'Another minicode is running it.');
    open.interrupt();
  }

  /** Resolves once the run has begun. */
  async start(
    workflow: Workflow,
    inputs: Record<string, string>,
    file: RunOptions['file'],
  ): Promise<Started> {
    // Wrong inputs are refused before there is a session to leave behind.
    resolveInputs(workflow, inputs);
    await this.hub.reload();
    const open = await this.hub.openAs(this.usualIdentity(), this.folder);
    const { session, identity } = open;
    const run = { open, feed: new RunFeed() };
    const started = Promise.withResolvers<string>();
    const onStart = (runId: string): void => {
      this.live.set(runId, run);
      started.resolve(runId);
    };
    void this.follow(run, workflow, async (options) => {
      const { blocker } = identity;
      if (blocker && needsModel(workflow)) throw new Error(blocker.message);
      return runWorkflow(workflow, inputs, { ...options, file, onStart });
    }).then((error) => started.reject(new HttpError(400, error ?? '')));
    return { id: session.id, runId: await started.promise };
  }

  /** Goes on in a new session, with the run's own bot, permissions and provider. */
  resume(id: string): Promise<Started> {
    const log = this.log(id);
    const resuming =
      this.resuming.get(log.id) ??
      this.reopen(log).finally(() => this.resuming.delete(log.id));
    this.resuming.set(log.id, resuming);
    return resuming;
  }

  private async reopen(log: RunLog): Promise<Started> {
    if (this.live.has(log.id) || log.status === 'running')
      throw new HttpError(409, 'That run is still going.');
    if (log.status === 'succeeded')
      throw new HttpError(409, 'That run has already succeeded.');
    const { identity = this.usualIdentity() } = log.started;
    const workflow = structuredClone(log.started.workflow);
    const open = await this.hub.openAs(identity, this.folder);
    const run = { open, feed: replay(log) };
    const started = Promise.withResolvers<void>();
    const onStart = (): void => started.resolve();
    this.live.set(log.id, run);
    void this.follow(run, workflow, async (options) => {
      const { blocker } = open.identity;
      if (blocker && (blocker.kind === 'bot' || needsModel(workflow))) {
        const asking = open.identity.requireUsable();
        // The page needs its answer before it can show the question.
        if (open.session.requests.pending.length > 0) onStart();
        await asking;
      }
      return resumeWorkflow(log, undefined, { ...options, onStart });
    }).then((error) => started.reject(new HttpError(400, error ?? '')));
    await started.promise;
    return { id: open.session.id, runId: log.id };
  }

  /** Tells all of a run to its feed. Resolves at its end, to the error if it could not start. */
  private async follow(
    run: LiveRun,
    workflow: Workflow,
    work: (options: RunOptions) => Promise<RunResult>,
  ): Promise<string | undefined> {
    const { open, feed } = run;
    const { session } = open;
    const { changes } = this.hub;
    const runId = (): string | undefined =>
      [...this.live].find(([, one]) => one === run)?.[0];
    const toProgress = progressIn(workflow);
    const unsubscribe = session.subscribe(({ type }) => {
      if (!type.startsWith('request')) return;
      feed.publish({ type: 'requests', requests: session.requests.pending });
      changes.publish(`${PATH}/${runId()}`);
    });
    try {
      const { id, status, error, outputs } = await work({
        session,
        config: open.app.config,
        onStep(event) {
          feed.publish(toProgress(event));
          changes.publish(`${PATH}/${runId()}`);
        },
      });
      feed.publish({ type: 'end', runId: id, status, error, outputs });
      return undefined;
    } catch (error) {
      feed.publish({ type: 'end', status: 'failed', error: messageOf(error) });
      await this.hub.closeSession(session);
      return messageOf(error);
    } finally {
      unsubscribe();
      this.live.delete(runId() ?? '');
      changes.publish(PATH);
    }
  }

  /** Workflows run as the default bot, in its folder. */
  private get folder(): string {
    const { catalog, bots } = this.hub;
    return catalog.folder(bots.get(DEFAULT_BOT)?.cwd);
  }

  private usualIdentity(): SessionIdentity {
    const mode = this.hub.config.get((all) => all.permissions?.mode);
    return { bot: DEFAULT_BOT, mode, tools: this.hub.toolLimit };
  }

  private findLive(id: string): LiveRun | undefined {
    const runs = [...this.live.values()];
    return this.live.get(id) ?? runs.find(({ open }) => open.session.id === id);
  }

  private log(id: string): RunLog {
    const log =
      this.logs((runId) => runId === id).next().value ??
      this.logs().find(({ session }) => session === id);
    if (!log) throw new HttpError(404, `There is no run "${id}".`);
    return log;
  }

  /** Newest first, each read only when it is reached. */
  private *logs(wanted = (_id: string) => true): Generator<RunLog, undefined> {
    const { projectDir } = this.hub.app.sessionStore(this.folder);
    for (const id of runIds(projectDir).filter(wanted)) {
      const log = new RunLog(projectDir, id).read();
      if (log.readable) yield log;
    }
  }
}

function replay(log: RunLog): RunFeed {
  const feed = new RunFeed();
  // Naming the steps must not change the paths of a run that has begun.
  const toProgress = progressIn(structuredClone(log.started.workflow));
  for (const step of log.steps.values()) feed.publish(toProgress(step));
  return feed;
}

function progressIn({ steps }: Workflow): (event: StepEvent) => StepProgress {
  const addresses = new Map(nameSteps(steps, 'steps', ''));
  return ({ path, status, output, error }) => {
    const address = addresses.get(path.replace(ROUND_OR_RETRY, '')) ?? path;
    return { type: 'step', address, path, status, output, error };
  };
}

/**
 * Pairs each step's path in a run with its address in the file. An unnamed step
 * under `else` is given an id, as it could share its path with one under `then`.
 */
function* nameSteps(
  steps: Step[],
  list: string,
  parent: string,
): Generator<[string, string]> {
  for (const [index, step] of steps.entries()) {
    const position = `${step.type}#${index + 1}`;
    if (list.endsWith('.else')) step.id ??= `else:${position}`;
    const path = parent + (step.id ?? position);
    const address = `${list}[${index}]`;
    yield [path, address];
    if ('steps' in step)
      yield* nameSteps(step.steps, `${address}.steps`, `${path}/`);
    if (step.type !== 'branch') continue;
    yield* nameSteps(step.then, `${address}.then`, `${path}/`);
    yield* nameSteps(step.else ?? [], `${address}.else`, `${path}/`);
  }
}
