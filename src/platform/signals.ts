import { EXIT_CODES } from '../protocol/report.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal lets the program tidy up. The same again exits at once. */
export function onStopSignal(stop: () => void): void {
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      stop();
      process.once(signal, () => process.exit(EXIT_CODES.interrupted));
    });
  }
}

/** Aborts after `ms`, or sooner if `signal` does. */
export function withinMs(ms: number, signal?: AbortSignal): AbortSignal {
  const timeout = AbortSignal.timeout(ms);
  return signal ? AbortSignal.any([signal, timeout]) : timeout;
}
