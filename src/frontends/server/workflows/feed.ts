import type { RunEvent } from '../../../protocol/workflow.ts';

/**
 * The state of a run as events. Only the latest of each step is kept, so that
 * neither a long loop nor a stalled reader makes it grow.
 */
export class RunFeed {
  private readonly latest = new Map<string, { id: number; event: RunEvent }>();
  private count = 0;
  private changed = Promise.withResolvers<void>();

  publish(event: RunEvent): void {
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
