/** Characters of past events that are kept for a client that comes back. */
const KEPT_CHARS = 2 ** 19;
/** A client that falls this many characters behind is cut off. */
const MAX_BEHIND_CHARS = 2 ** 22;
const HEARTBEAT_MS = 10_000;

/** Numbers events, and serves them as server-sent events that can be resumed. */
export class Feed {
  /**
   * The number of the last event. Counting starts at the clock, so that a
   * number from an earlier feed is never taken for one of this.
   */
  cursor = Date.now() * 1000;
  private readonly kept: string[] = [];
  private keptChars = 0;
  private readonly clients = new Set<Client>();

  get watched(): boolean {
    return this.clients.size > 0;
  }

  push(event: object): void {
    const frame = frameOf(++this.cursor, event);
    this.kept.push(frame);
    this.keptChars += frame.length;
    while (this.keptChars > KEPT_CHARS)
      this.keptChars -= this.kept.shift()?.length ?? 0;
    for (const client of this.clients) client.send(frame);
  }

  /** The events that follow number `after`, or a reset if they are gone. */
  respond(after = this.cursor): Response {
    const client: Client = new Client(() => this.clients.delete(client));
    this.clients.add(client);
    const missed = this.cursor - after;
    if (missed >= 0 && missed <= this.kept.length) {
      const frames = this.kept.slice(this.kept.length - missed);
      client.send(`: open\n\n${frames.join('')}`);
    } else client.send(frameOf(this.cursor, { type: 'reset' }));
    return new Response(client.stream, {
      headers: { 'content-type': 'text/event-stream' },
    });
  }

  close(): void {
    for (const client of this.clients) client.end();
  }
}

function frameOf(id: number, event: object): string {
  return `id: ${id}\ndata: ${JSON.stringify(event)}\n\n`;
}

/** One connection. Sending never waits: frames queue until it reads. */
class Client {
  readonly stream: ReadableStream<Uint8Array>;
  private queued = '';
  private ended = false;
  private wake: (() => void) | undefined;
  private readonly heartbeat = setInterval(
    () => this.send(':\n\n'),
    HEARTBEAT_MS,
  );

  constructor(private readonly onEnd: () => void) {
    this.stream = new ReadableStream(
      { pull: (out) => this.pull(out), cancel: () => this.end() },
      { highWaterMark: 0 },
    );
  }

  send(frame: string): void {
    if (this.queued.length > MAX_BEHIND_CHARS) {
      this.queued = '';
      this.end();
      return;
    }
    this.queued += frame;
    this.wake?.();
  }

  end(): void {
    this.ended = true;
    clearInterval(this.heartbeat);
    this.onEnd();
    this.wake?.();
  }

  private async pull(
    out: ReadableStreamDefaultController<Uint8Array>,
  ): Promise<void> {
    if (!this.queued && !this.ended) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    if (this.queued) out.enqueue(Buffer.from(this.queued));
    else out.close();
    this.queued = '';
  }
}
