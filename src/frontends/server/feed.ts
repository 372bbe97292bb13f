/** Characters of past events that are kept for a client that comes back. */
const KEPT_CHARS = 2 ** 19;
/** A client that falls this many characters behind is cut off. */
const MAX_BEHIND_CHARS = 2 ** 22;
const HEARTBEAT_MS = 10_000;
export const RESET = JSON.stringify({ type: 'reset' });

export interface Follower {
  /** `json` is the event with the number `cursor`. */
  send(cursor: number, json: string): void;
  end(): void;
}

/** Numbers events, so that a client that comes back gets just those it missed. */
export class Feed {
  /**
   * The number of the last event. Counting starts at the clock, so that a
   * number from an earlier feed is never taken for one of this.
   */
  cursor = Date.now() * 1000;
  private readonly kept: string[] = [];
  private keptChars = 0;
  private readonly followers = new Set<Follower>();

  get watched(): boolean {
    return this.followers.size > 0;
  }

  push(event: object): void {
    const json = JSON.stringify(event);
    this.cursor++;
    this.kept.push(json);
    this.keptChars += json.length;
    while (this.keptChars > KEPT_CHARS)
      this.keptChars -= this.kept.shift()?.length ?? 0;
    for (const follower of this.followers) follower.send(this.cursor, json);
  }

  /**
   * Sends the events that follow number `after`, or a reset if they are gone.
   * Returns the function that stops.
   */
  follow(follower: Follower, after: number): () => void {
    this.followers.add(follower);
    const missed = this.cursor - after;
    if (missed >= 0 && missed <= this.kept.length) {
      for (const [n, json] of this.kept
        .slice(this.kept.length - missed)
        .entries())
        follower.send(after + n + 1, json);
    } else follower.send(this.cursor, RESET);
    return () => this.followers.delete(follower);
  }

  /** The same, as server-sent events. */
  respond(after = this.cursor): Response {
    const client: Client = new Client(() => this.followers.delete(client));
    this.follow(client, after);
    return new Response(client.stream, {
      headers: { 'content-type': 'text/event-stream' },
    });
  }

  close(): void {
    for (const follower of this.followers) follower.end();
  }
}

/** One connection. Sending never waits: frames queue until it reads. */
class Client implements Follower {
  readonly stream: ReadableStream<Uint8Array>;
  private queued = ': open\n\n';
  private ended = false;
  private wake: (() => void) | undefined;
  private readonly heartbeat = setInterval(
    () => this.write(':\n\n'),
    HEARTBEAT_MS,
  );

  constructor(private readonly onEnd: () => void) {
    this.stream = new ReadableStream(
      { pull: (out) => this.pull(out), cancel: () => this.end() },
      { highWaterMark: 0 },
    );
  }

  send(cursor: number, json: string): void {
    this.write(`id: ${cursor}\ndata: ${json}\n\n`);
  }

  private write(frame: string): void {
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
