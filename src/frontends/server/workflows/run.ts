import type { Session } from '../../../agent/session.ts';
import { runWorkflow } from '../../../features/workflow/run.ts';
import { messageOf } from '../../../platform/errors.ts';
import type { Config } from '../../../services/config/index.ts';
import type { Step, Workflow } from '../../../services/workflow/schema.ts';
import type { RunFeed } from './feed.ts';

const ROUND_OR_RETRY = /\[\d+\]|~\d+/g;

/** Runs to the end, and tells all of it to `feed`. Never rejects. */
export async function runInto(
  feed: RunFeed,
  workflow: Workflow,
  inputs: Record<string, string>,
  { session, config }: { session: Session; config: Config },
): Promise<void> {
  const addresses = new Map(nameSteps(workflow.steps, 'steps', ''));
  const unsubscribe = relayRequests(session, feed);
  try {
    const { id, status, error, outputs } = await runWorkflow(workflow, inputs, {
      session,
      config,
      onStep({ path, status, output, error }) {
        const address = addresses.get(path.replace(ROUND_OR_RETRY, '')) ?? path;
        feed.publish({ type: 'step', address, path, status, output, error });
      },
    });
    feed.publish({ type: 'end', runId: id, status, error, outputs });
  } catch (error) {
    feed.publish({ type: 'end', status: 'failed', error: messageOf(error) });
  } finally {
    unsubscribe();
  }
}

function relayRequests(session: Session, feed: RunFeed): () => void {
  return session.subscribe(({ type }) => {
    if (type === 'request' || type === 'request_closed')
      feed.publish({ type: 'requests', requests: session.requests.pending });
  });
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
