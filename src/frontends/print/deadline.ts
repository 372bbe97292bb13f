import { emptyTurn } from '../../protocol/report.ts';
import { type OutputFormat, printResult, type ScriptResult } from './output.ts';

/** How long a stopped turn has to end its commands and store its session. */
const GRACE_MS = 5000;

/** `--max-seconds`, which counts from the start of the process. */
export class RunDeadline {
  isPast = false;
  /** Stops the work. Until it is set, there is none to stop, and minicode exits at once. */
  stop?: () => void;
  /** The exit code, once the last result has been printed. */
  exitCode?: number;

  constructor(
    private readonly seconds: number,
    private readonly format: OutputFormat,
  ) {
    setTimeout(() => this.expire(), seconds * 1000 - performance.now()).unref();
  }

  /** What was cut short by the deadline says so. */
  explain(result: ScriptResult): ScriptResult {
    if (!this.isPast || result.stopReason !== 'interrupted') return result;
    return {
      ...result,
      stopReason: 'max_seconds',
      error: `Stopped at the limit of ${this.seconds} seconds. Raise it with --max-seconds.`,
    };
  }

  private expire(): void {
    this.isPast = true;
    const exit = (): never =>
      process.exit(
        this.exitCode ??
          printResult(this.format, this.explain(emptyTurn('interrupted'))),
      );
    if (!this.stop) exit();
    this.stop?.();
    setTimeout(exit, GRACE_MS).unref();
  }
}
