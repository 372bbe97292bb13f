import type { Session } from '../../../agent/session.ts';
import { messageOf } from '../../../platform/errors.ts';
import { Queue } from '../../../platform/queue.ts';
import type { TurnResult } from '../../../protocol/event.ts';
import type { Translate } from '../../../protocol/language.ts';
import { describeOutcome } from '../../../protocol/report.ts';
import type { Request } from '../../../protocol/request.ts';
import type { Incoming } from './link.ts';
import { answerIn, questionText } from './text.ts';

/** A path such as /etc/hosts is no command. */
const COMMAND = /^\/([\w:-]+)(\s|$)/;

interface ChatSetup {
  t: Translate;
  /** Gives the time of posting, or nothing if that failed. Never rejects. */
  send(text: string): Promise<number | undefined>;
  /** The chat's session, resumed or new. */
  openSession(): Promise<Session>;
  forgetSession(): Promise<void>;
}

/** One paired user's private chat. */
export class Chat {
  private readonly inbox = new Queue();
  private readonly outbox = new Queue();
  /** The turn whose end is to be told here. */
  private work?: { session: Session; unsubscribe(): void };
  /** One question at a time, so that a number has one meaning. */
  private asked?: { request: Request; postedAt: Promise<number | undefined> };

  constructor(private readonly setup: ChatSetup) {}

  receive(message: Incoming): void {
    this.inbox
      .add(() => this.handle(message))
      .catch((error) => this.tell(`Error: ${messageOf(error)}`));
  }

  /** Stops the work, and says no more of it. */
  abandon(): void {
    const session = this.work?.session;
    this.detach();
    session?.interrupt();
  }

  private async handle({ text, sentAt }: Incoming): Promise<void> {
    if (!text) return this.tell('Only text messages are read.');
    const command = COMMAND.exec(text)?.[1]?.toLowerCase();
    if (command) return this.obey(command);
    if (await this.takeAsAnswer(text, sentAt)) return;
    await this.prompt(text);
  }

  private async obey(command: string): Promise<void> {
    if (command === 'new') {
      this.abandon();
      await this.setup.forgetSession();
      this.tell('The next message starts a new session.');
    } else if (command === 'stop') {
      this.tell(this.work ? 'Stopped.' : 'Nothing is running.');
      this.abandon();
    } else this.tell('The only commands here are /new and /stop.');
  }

  /** False if the message has nothing to do with a question. */
  private async takeAsAnswer(text: string, sentAt: number): Promise<boolean> {
    if (!this.asked) return false;
    const { request } = this.asked;
    const postedAt = await this.asked.postedAt;
    const answer = answerIn(text, request);
    if (postedAt === undefined) {
      this.asked = undefined;
      this.askNext();
    } else if (sentAt > postedAt) {
      if (answer) this.work?.session.requests.answer(request.id, answer);
      else this.tell('Reply with a number, or /stop.');
      return true;
    }
    if (answer)
      this.tell('That was sent before the question, so it is no answer.');
    return answer !== undefined;
  }

  /** A prompt in mid-turn steers that turn, and shares its reply. */
  private async prompt(text: string): Promise<void> {
    const session = this.work?.session ?? (await this.setup.openSession());
    const { turn } = session;
    // A turn that is ending takes no more, and its reply is not this prompt's.
    if (turn && (!turn.open || turn.signal.aborted)) await turnEnd(session);
    this.work ??= this.follow(session);
    void session.run(text);
    this.askNext();
  }

  private follow(session: Session): Chat['work'] {
    const unsubscribe = session.subscribe((event) => {
      if (
        event.type === 'request_closed' &&
        event.id === this.asked?.request.id
      )
        this.asked = undefined;
      if (event.type.startsWith('request')) this.askNext();
      if (event.type !== 'turn_end') return;
      this.detach();
      const { result } = event;
      const { t } = this.setup;
      const hasActed = result.changedFiles.length > 0 || result.check;
      const outcome = hasActed ? `\n\n${t(describeOutcome(result))}` : '';
      void this.send(replyTo(result, t) + outcome);
    });
    return { session, unsubscribe };
  }

  private detach(): void {
    this.work?.unsubscribe();
    this.work = undefined;
    this.asked = undefined;
  }

  private askNext(): void {
    const request = this.work?.session.requests.pending[0];
    // A chat cannot change the mode, so a turn that may leave plan mode is answered in the page.
    if (this.asked || !request || this.work?.session.turn?.approvesPlan) return;
    this.asked = {
      request,
      postedAt: this.send(questionText(request, this.setup.t)),
    };
  }

  private tell(phrase: string): void {
    void this.send(this.setup.t(phrase));
  }

  private send(text: string): Promise<number | undefined> {
    return this.outbox.add(() => this.setup.send(text));
  }
}

function replyTo(
  { stopReason, text, error }: TurnResult,
  t: Translate,
): string {
  if (stopReason === 'end_turn') return text.trim() ? text : t('Done.');
  if (stopReason === 'interrupted') return t('Stopped.');
  if (stopReason === 'max_turns') return t('Stopped at the limit of replies.');
  return t(`Error: ${error}`);
}

function turnEnd(session: Session): Promise<void> {
  return new Promise((resolve) => {
    const unsubscribe = session.subscribe(({ type }) => {
      if (type !== 'turn_end') return;
      unsubscribe();
      resolve();
    });
  });
}
