import { callTool } from '../../agent/pipeline.ts';
import type { Session } from '../../agent/session.ts';
import { type Turn, TurnFailure } from '../../agent/turn.ts';
import { oneLine, tail } from '../../platform/clip.ts';
import {
  type ToolCall,
  type ToolMessage,
  textOf,
} from '../../protocol/message.ts';
import { nameFiles } from '../../protocol/report.ts';
import { intentOf } from '../../services/intent/index.ts';
import { checkIn, isCheck, UNAVAILABLE, withoutLimits } from './commands.ts';
import { Edits } from './edits.ts';
import { shorten, signatureOf } from './output.ts';
import { weakenedTests } from './tampering.ts';

/**
 * A small model seldom learns from a failure, and does better starting again.
 * `failures` and `repeats` are for one attempt.
 */
const BOUNDS = {
  small: { attempts: 5, failures: 3, repeats: 1, outputChars: 900 },
  other: { attempts: 2, failures: 6, repeats: 2, outputChars: 6000 },
};
const TIMEOUT_MS = 600_000;
/** A small model's code often loops for ever, and its checks are many. */
const SMALL_TIMEOUT_MS = 120_000;

interface Run {
  passed: boolean;
  output: string;
}

/** One turn's check: which command it is, when it runs, and what a failure leads to. */
export class Check {
  readonly edits: Edits;
  /** The failing test, build or lint command that the model ran last. */
  private observed?: string;
  /** The model has edited since, so the failure is one that it works on. */
  private hasTriedObserved = false;
  /** An inferred command that turned out not to be runnable. */
  private dropped?: string;
  /** The latest run, until something changes. */
  private latest?: Run;
  /** How it failed before anything was changed. */
  private first?: Run;
  private signatures: string[] = [];
  /** The attempt that was last shown that failure. */
  private briefed?: number;
  /** The attempt in which the model was last asked for its code. */
  private nudged?: number;
  private mayRetry = false;
  /** The model has changed a file since the latest run. */
  private isUntried = false;
  /** The given command cannot be run, which no edit would fix. */
  private isHopeless = false;

  constructor(
    private readonly session: Session,
    private readonly turn: Turn,
    private readonly given: string | undefined,
  ) {
    this.edits = new Edits(session);
  }

  private get bounds(): (typeof BOUNDS)['small'] {
    return BOUNDS[this.session.model.small ? 'small' : 'other'];
  }

  private get asksForFix(): boolean {
    return intentOf(this.turn.typed.join('\n')).fix;
  }

  private get command(): string | undefined {
    if (this.session.permissions.mode === 'plan') return undefined;
    if (this.given) return this.given;
    if (!this.asksForFix) return undefined;
    return [checkIn(this.turn.typed.join('\n')), this.observed].find(
      (one) => one && one !== this.dropped,
    );
  }

  /** Something may have changed, so the latest run no longer holds. */
  expire(): void {
    this.latest = undefined;
  }

  /** Learns from a command that the model ran. */
  observe({ name, input }: ToolCall, result: ToolMessage): void {
    if (result.changed) this.isUntried = true;
    if (result.changed && this.observed) this.hasTriedObserved = true;
    if (name !== 'Bash' || result.view?.kind !== 'terminal') return;
    const command = String(input.command).trim();
    const bare = withoutLimits(command);
    // Behind a pipe, only the output shows a failure.
    const fails =
      result.isError ||
      (command.includes('|') &&
        /\bFAIL|\b[1-9]\d* fail|Error\b/.test(textOf(result)));
    if (fails && isCheck(bare) && !isUnavailable(bare, result))
      this.observed = bare;
    if (command === this.command) this.keep(command, result);
  }

  /** A small model is shown the failure, rather than left to find it. */
  async runFirst(): Promise<void> {
    const { command, turn } = this;
    // The user has said more, so there is more to do.
    turn.isFixed = false;
    if (!command || !this.session.model.small || !this.asksForFix) return;
    if (this.briefed === turn.attempt) return;
    this.briefed = turn.attempt;
    if (turn.attempt === 0) this.first = await this.run(command);
    if (this.first?.passed !== false) return;
    this.signatures = [signatureOf(this.first.output)];
    turn.checkOutput = this.first.output;
  }

  /** A small model's every edit is tried at once, which saves it a reply. */
  async afterStep(): Promise<string | undefined> {
    const { turn } = this;
    if (!this.isUntried || this.first?.passed !== false) return undefined;
    const verdict = await this.judge();
    if (verdict || !this.latest?.passed) return verdict;
    turn.isFixed = intentOf(turn.typed.join('\n')).onlyFix;
    const next = turn.isFixed
      ? 'Say'
      : 'Do what else the user asked for, or say';
    return `\`${this.command}\` passes now. ${next} in one short sentence what you changed.`;
  }

  /** Returns why the check fails. Throws once the model has had its tries. */
  async judge(): Promise<string | undefined> {
    const { command, session, turn, bounds } = this;
    // A person who only asked a question is not kept waiting for the tests.
    const isIdle =
      session.requests.attended &&
      turn.result.changedFiles.length === 0 &&
      !this.asksForFix;
    if (!command || isIdle) return undefined;
    // A small model may stop after saying what is wrong, and that is worth keeping.
    const onlyTalks =
      session.model.small &&
      turn.checkOutput !== undefined &&
      !this.isUntried &&
      !turn.result.text.includes('```');
    if (onlyTalks && this.nudged !== turn.attempt) {
      this.nudged = turn.attempt;
      return 'Now give the corrected code, in a code block.';
    }
    const run = this.latest ?? (await this.run(command));
    if (!run || run.passed) return undefined;
    const signature = signatureOf(run.output);
    const repeats = this.signatures.filter((one) => one === signature).length;
    if (
      this.signatures.push(signature) > bounds.failures ||
      repeats >= bounds.repeats
    )
      throw new TurnFailure(
        `The check still fails: ${command}\n${shorten(run.output, session.cwd, 1000)}`.trimEnd(),
        'check_failed',
      );
    return `The work is not done: \`${command}\` fails. Fix the cause, not the test.\n${run.output}`;
  }

  /** Takes the edits back, and returns what to tell the model, if it may try afresh. */
  async retry(failure: TurnFailure): Promise<string | undefined> {
    const { session, turn, command } = this;
    if (
      !command ||
      this.isHopeless ||
      turn.result.check?.passed !== false ||
      turn.attempt + 1 >= this.bounds.attempts
    )
      return undefined;
    // Good work must not go because a test that it never touched was failing.
    const isTyped = command === (this.given ?? checkIn(turn.typed.join('\n')));
    if (!isTyped && !this.hasTriedObserved) return undefined;
    const hasEdits = (await this.edits.revertible()).length > 0;
    if (hasEdits ? !(await this.isAgreed(failure)) : !session.model.small)
      return undefined;
    this.signatures = [];
    if (!hasEdits) return '[Trying afresh.]';
    const { files, keptAt } = await this.edits.takeBack();
    session.notify(
      'warning',
      `That attempt led nowhere, so its edits to ${nameFiles(files)} were taken back. It is kept in ${keptAt}`,
    );
    return `You were going in circles, so your edits to ${nameFiles(files)} were taken back. Read the code again, and make \`${command}\` pass in another way.`;
  }

  /** Settles the turn's result: a check that was not seen to pass has not passed. */
  async finish(): Promise<void> {
    const { command, session, given } = this;
    const { result, signal } = this.turn;
    if (given && !command)
      session.notify('warning', 'Plan mode runs no check.');
    const isOwed = given && !session.requests.attended;
    if (!command || !(result.check || isOwed)) {
      result.check = undefined;
      return;
    }
    // The loop may have ended early, or under a strategy that asks no hook.
    if (!this.latest && !signal.aborted && !session.requests.attended)
      await this.run(command).catch(() => {});
    result.check = { command, passed: this.latest?.passed ?? false };
    const tests = result.check.passed
      ? await weakenedTests(command, this.edits, session)
      : [];
    if (tests.length === 0) return;
    result.check.changed_tests = tests;
    session.notify(
      'warning',
      `The check may pass only because its test was changed: ${nameFiles(tests)}`,
    );
  }

  private async isAgreed({ message }: TurnFailure): Promise<boolean> {
    const { requests } = this.session;
    if (this.mayRetry || !requests.attended) return true;
    const answer = await requests.ask(
      {
        title: "Take back this turn's edits, and let the model try afresh?",
        detail: 'The attempt is kept as a patch.',
        view: { kind: 'text', text: message },
        choices: [
          { id: 'once', label: 'Yes, once' },
          { id: 'turn', label: 'Yes, as often as needed in this turn' },
          { id: 'no', label: 'No, stop here' },
        ],
      },
      this.turn.signal,
    );
    if (answer === 'unanswered') return false;
    this.mayRetry = answer.choice === 'turn';
    return answer.choice !== 'no';
  }

  /** Undefined if an inferred command cannot be run. */
  private async run(command: string): Promise<Run | undefined> {
    const { session, turn, given } = this;
    session.notify('info', `Running the check: ${command}`);
    const timeout =
      session.model.small && !given ? SMALL_TIMEOUT_MS : TIMEOUT_MS;
    const result = await callTool(
      session,
      turn,
      'Bash',
      { command, timeout },
      { optional: !given },
    );
    turn.signal.throwIfAborted();
    const hasRun = result.view?.kind === 'terminal';
    // A command that has run, or whose script the turn has removed, stays the check.
    const { check, changedFiles } = turn.result;
    const mayDrop =
      !given &&
      check?.command !== command &&
      !changedFiles.some((file) => command.includes(file));
    if (mayDrop && (!hasRun || isUnavailable(command, result)))
      return this.drop(command, oneLine(tail(textOf(result), 200)));
    const run = this.keep(command, result);
    if (hasRun) return run;
    this.isHopeless = true;
    throw new TurnFailure(
      `The check could not be run: ${command}\n${run.output}`,
      'check_failed',
    );
  }

  private drop(command: string, reason: string): undefined {
    this.dropped = command;
    this.turn.checkOutput = undefined;
    this.session.notify(
      'warning',
      `The check ${command} was not run: ${reason}`,
    );
  }

  private keep(command: string, result: ToolMessage): Run {
    const passed = !result.isError;
    this.isUntried = false;
    const chars = Math.min(this.bounds.outputChars, this.session.resultLimit);
    const output = shorten(textOf(result), this.session.cwd, chars);
    this.turn.result.check = { command, passed };
    this.turn.checkOutput = passed ? undefined : output;
    this.latest = { passed, output };
    return this.latest;
  }
}

/** A program that the command's own script lacks is the project's failure. */
function isUnavailable(command: string, result: ToolMessage): boolean {
  const output = result.isError ? textOf(result) : '';
  const missing = /(\S+?):? (?:command not found|not found|No such file)/.exec(
    output,
  )?.[1];
  return (
    UNAVAILABLE.test(output) || command.split(' ').includes(missing ?? '\0')
  );
}
