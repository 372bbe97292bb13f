import { sep } from 'node:path';

const EVENTS = ['uncaughtException', 'unhandledRejection'] as const;

/** Errors that nobody awaits: from a plugin's timer, or a promise it dropped. */
export class UncaughtErrors {
  private readonly owners = new Map<string, (error: Error) => void>();
  private readonly listeners = EVENTS.map(
    (event) => [event, (error: unknown) => this.route(event, error)] as const,
  );

  constructor() {
    for (const [event, listener] of this.listeners)
      process.prependListener(event as 'uncaughtException', listener);
  }

  /** `handle` gets those whose stack passes through `folder`. */
  watch(folder: string, handle: (error: Error) => void): void {
    this.owners.set(folder + sep, handle);
  }

  close(): void {
    for (const [event, listener] of this.listeners)
      process.off(event, listener);
  }

  private route(event: string, error: unknown): void {
    for (const [folder, handle] of this.owners) {
      if (error instanceof Error && error.stack?.includes(folder)) {
        // For the listeners that follow, which would end the process.
        handle(Object.assign(error, { handled: true }));
        return;
      }
    }
    if (process.listenerCount(event) > 1) return;
    // What would have happened with no listener.
    console.error(error);
    process.exit(1);
  }
}
