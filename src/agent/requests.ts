import type { SessionEvent } from '../protocol/event.ts';
import type { Answer, Question, Request } from '../protocol/request.ts';

interface Pending {
  request: Request;
  settle(answer: Answer): void;
}

/** The questions that wait for a person. Any front end may answer them. */
export class Requests {
  private readonly waiting = new Map<string, Pending>();
  private count = 0;

  constructor(
    readonly attended: boolean,
    private readonly emit: (event: SessionEvent) => void,
    /** A child's questions go to its parent's user, under the child's name. */
    private readonly relay?: { to: Requests; name: string },
  ) {}

  get pending(): Request[] {
    return [...this.waiting.values()].map(({ request }) => request);
  }

  ask(question: Question, signal?: AbortSignal): Promise<Answer> {
    if (!this.attended || signal?.aborted) return Promise.resolve('unanswered');
    if (this.relay) {
      const title = `${this.relay.name}: ${question.title}`;
      // Still a call's question, but never taken for a call of the parent's.
      const callId = question.callId && `child:${question.callId}`;
      return this.relay.to.ask({ ...question, title, callId }, signal);
    }
    const request = { ...question, id: `request-${++this.count}` };
    return new Promise((resolve) => {
      const giveUp = (): void => settle('unanswered');
      const settle = (answer: Answer): void => {
        signal?.removeEventListener('abort', giveUp);
        this.waiting.delete(request.id);
        this.emit({ type: 'request_closed', id: request.id });
        resolve(answer);
      };
      signal?.addEventListener('abort', giveUp);
      this.waiting.set(request.id, { request, settle });
      this.emit({ type: 'request', request });
    });
  }

  /** Leaves every question unanswered, a slash command's too, which belongs to no turn. */
  dismissAll(): void {
    for (const { settle } of [...this.waiting.values()]) settle('unanswered');
  }

  /** A late answer, or a choice that was not offered, is ignored. */
  answer(id: string, answer: Answer): void {
    const pending = this.waiting.get(id);
    const offered =
      answer === 'unanswered' ||
      pending?.request.choices.some((choice) => choice.id === answer.choice);
    if (offered) pending?.settle(answer);
  }
}
