import type { RunEvent, StepProgress } from '../../../protocol/workflow.ts';

/**
 * The state of a run as events. Only the latest of each step is kept, so that
 * neither a long loop nor a stalled reader makes it grow.
 */
export class RunFeed {
  private readonly latest = new Map<string, { id: number; event: RunEvent }>();
  private count = 0;
  private changed = Promise.withResolvers<void>();

  publish(event: RunEvent): void {
    for (const [key, { event: old }] of this.latest) {
      if (old.type !== 'step') continue;
      if (event.type === 'step' && supersedes(event, old))
        this.latest.delete(key);
      if (event.type === 'end' && old.status === 'running')
        this.publish({
          ...old,
          status: event.status === 'paused' ? 'paused' : 'interrupted',
        });
    }
    const key = event.type === 'step' ? event.address : event.type;
    this.latest.delete(key);
    this.latest.set(key, { id: ++this.count, event });
    this.changed.resolve();
    this.changed = Promise.withResolvers();
  }

  get events(): RunEvent[] {
    return Array.from(this.latest.values(), ({ event }) => event);
  }

  /** Server-sent events: the state so far, then each change, up to the end. */
  stream(): ReadableStream<string> {
    let sent = 0;
    return new ReadableStream({
      start: (controller) => controller.enqueue(': open\n\n'),
      pull: async (controller) => {
        if (sent === this.count) await this.changed.promise;
        const fresh = [...this.latest.values()].filter(({ id }) => id > sent);
        sent = this.count;
        controller.enqueue(
          fresh
            .map(
              ({ id, event }) =>
                `id: ${id}\ndata: ${JSON.stringify(event)}\n\n`,
            )
            .join(''),
        );
        if (this.latest.has('end')) controller.close();
      },
    });
  }
}

/** A loop's new round, or a new try of a step, starts with none of its steps run. */
function supersedes(next: StepProgress, old: StepProgress): boolean {
  if (next.status === 'running' && old.address.startsWith(`${next.address}.`))
    return true;
  return [...next.path.matchAll(/\[\d+\]/g)].some(({ 0: round, index }) => {
    const loop = next.path.slice(0, index);
    return (
      old.path.startsWith(`${loop}[`) && !old.path.startsWith(loop + round)
    );
  });
}
