import { head } from '../platform/clip.ts';
import {
  type AssistantMessage,
  callsOf,
  type ToolMessage,
  textOf,
} from '../protocol/message.ts';
import { TurnFailure } from './turn.ts';

const MAX_SAME_FAILURES = 4;
const MAX_EMPTY_REPLIES = 2;
const MAX_REPEATING_REPLIES = 3;

/** Notices a turn that cannot get anywhere. */
export class StuckDetector {
  /** How often each call has failed in the same way since anything worked. */
  private readonly failures = new Map<string, number>();
  private emptyReplies = 0;
  private repeatingReplies = 0;

  /** Returns what to tell a model that has lost its way. Throws if it is stuck. */
  check(
    reply: AssistantMessage,
    results: readonly ToolMessage[],
  ): string | undefined {
    if (results.length === 0) return this.checkAnswer(reply);
    this.emptyReplies = this.repeatingReplies = 0;
    if (results.some((result) => !result.isError)) {
      this.failures.clear();
      return undefined;
    }
    const inputs = callsOf(reply).map((call) => [call.name, call.input]);
    const errors = results.map(textOf);
    const key = JSON.stringify([inputs, errors]);
    const count = (this.failures.get(key) ?? 0) + 1;
    this.failures.set(key, count);
    if (count < MAX_SAME_FAILURES) return undefined;
    throw new TurnFailure(
      `Stopped: the model made the same failing ${results[0]?.name} call ${count} times. It failed with: ${head(errors[0] ?? '', 300)}`,
    );
  }

  private checkAnswer(reply: AssistantMessage): string | undefined {
    if (reply.stop === 'length') {
      throw new TurnFailure(
        'The reply was cut off at the output limit. Raise "maxOutputTokens", or ask the model to go on.',
      );
    }
    if (reply.stop === 'repeat') {
      if (++this.repeatingReplies < MAX_REPEATING_REPLIES)
        return 'Your reply kept repeating itself, so it was cut. Take the next step now, or give your answer.';
      throw new TurnFailure('Stopped: the model keeps repeating itself.');
    }
    this.emptyReplies = textOf(reply).trim() ? 0 : this.emptyReplies + 1;
    if (this.emptyReplies >= MAX_EMPTY_REPLIES)
      throw new TurnFailure('Stopped: the model keeps sending empty replies.');
    return this.emptyReplies > 0
      ? 'Your reply was empty. Go on, or give your answer.'
      : undefined;
  }
}
