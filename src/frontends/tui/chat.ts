import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { submit } from '../../agent/submit.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Level, SessionEvent } from '../../protocol/event.ts';
import type { ContentPart } from '../../protocol/message.ts';
import type { Config } from '../../services/config/index.ts';
import { Activity } from './activity.ts';
import { Attention } from './attention.ts';
import { TranscriptFeed } from './feed.ts';
import { expandShellLine } from './input/shell-line.ts';
import type { Look } from './look.ts';
import type { Display } from './screen/display.ts';
import { StatusLine } from './status.ts';
import { oneLine } from './text.ts';

/** For the status line; late enough not to hold up the first keys. */
const ASK_WINDOW_AFTER_MS = 200;

export type ExitAction = 'exit' | 'setup';

/** The current session: what the user sends goes in, its events come out. */
export class Chat {
  readonly feed: TranscriptFeed;
  readonly activity: Activity;
  readonly status: StatusLine;
  readonly attention: Attention;
  private unsubscribe?: () => void;
  private warming?: { model: Session['model']; stop: AbortController };

  constructor(
    public session: Session,
    private readonly display: Display,
    private readonly look: Look,
    config: Config,
    readonly end: (ending: ExitAction) => void,
  ) {
    this.feed = new TranscriptFeed(display, look);
    this.activity = new Activity(look, () => display.refresh());
    this.status = new StatusLine(look, config.folders.home);
    this.attention = new Attention(display, look, config);
  }

  open(notices: string[] = []): void {
    const { session, display } = this;
    this.unsubscribe = session.subscribe((event) => this.apply(event));
    this.feed.replay(session);
    this.attention.showTitle(session);
    for (const text of notices) this.tell('warning', text);
    this.status.measure(session);
    session.context.fixedShares().then(
      () => {
        this.status.measure(this.session);
        display.refresh();
      },
      (error) => this.tell('error', messageOf(error)),
    );
    setTimeout(async () => {
      await session.context.learnWindow(new AbortController().signal);
      if (session.model.windowSource === 'server') display.refresh();
    }, ASK_WINDOW_AFTER_MS).unref();
    this.warmUp();
  }

  close(): void {
    this.unsubscribe?.();
    this.activity.stop();
    this.warming?.stop.abort();
    this.warming = undefined;
  }

  /** Takes a line as it was typed: a command, `!` and a shell line, or a prompt. */
  submit(line: string, attached?: readonly ContentPart[]): Promise<void> {
    return this.send(expandShellLine(line), line, attached);
  }

  /** Runs a command, or starts or steers a turn. A command is echoed as `typed`. */
  async send(
    text: string,
    typed = text,
    attached?: readonly ContentPart[],
  ): Promise<void> {
    const { look, display } = this;
    try {
      await submit(
        this.session,
        { text, attached },
        {
          beforeCommand: () =>
            display.append(look.text(`› ${oneLine(typed)}`, look.theme.dim)),
          afterCommand: (result) => this.follow(result),
        },
      );
    } catch (error) {
      this.tell('error', messageOf(error));
    }
    this.status.measure(this.session);
    display.refresh();
  }

  tell(level: Level, text: string): void {
    this.feed.apply({ type: 'notice', level, text });
  }

  private follow({ session, views = [], text, action }: CommandResult): void {
    if (session) {
      this.close();
      this.session = session;
      this.open();
    }
    this.display.append(...views.map((view) => this.look.view(view)));
    if (text) this.display.append(this.look.text(text));
    if (action) this.end(action);
    else this.warmUp();
  }

  /** The model on the stick loads, and reads the prompt, while the user types. */
  private warmUp(): void {
    const { session } = this;
    const { model } = session;
    if (this.warming?.model === model) return;
    this.warming?.stop.abort();
    const stop = new AbortController();
    this.warming = { model, stop };
    if (!model.local) return;
    import('../../agent/warm-up.ts')
      .then(({ warmUp }) => warmUp(session, stop.signal))
      // The first real request meets the same failure, and reports it.
      .catch(() => {});
  }

  private apply(event: SessionEvent): void {
    this.feed.apply(event);
    this.activity.apply(event);
    this.attention.apply(event, this.session);
    if (event.type === 'message' || event.type === 'turn_end')
      this.status.measure(this.session);
    // An idle process collects nothing by itself, and would keep the turn's peak.
    if (event.type === 'turn_end') setTimeout(Bun.gc, 200, true).unref();
    this.display.refresh();
  }
}
