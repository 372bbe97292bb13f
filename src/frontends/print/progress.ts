import { head } from '../../platform/clip.ts';
import { writeErr } from '../../platform/stdio.ts';
import type { Level, SessionEvent } from '../../protocol/event.ts';
import { callsOf, type Message, textOf } from '../../protocol/message.ts';
import type { Settings } from '../../services/config/schema.ts';

export type LogLevel = NonNullable<Settings['logLevel']>;

const RANK: Record<LogLevel | Level, number> = {
  debug: 0,
  info: 1,
  warn: 2,
  warning: 2,
  error: 3,
  silent: 4,
};
const RESULT_LINES = 12;
const WAIT_NOTICE_MS = 30_000;

/** Returns a listener that tells stderr how the run is going. */
export function reportProgress(
  logLevel: LogLevel,
): (event: SessionEvent) => void {
  const say = (level: LogLevel | Level, text: string): void => {
    if (text && RANK[level] >= RANK[logLevel]) writeErr(text);
  };
  let waiting: Timer | undefined;
  const showWait = (): Timer => {
    let seconds = 0;
    return setInterval(() => {
      seconds += WAIT_NOTICE_MS / 1000;
      say('warn', `minicode: waiting for the model (${seconds} s)`);
    }, WAIT_NOTICE_MS);
  };

  return (event) => {
    if (event.type === 'delta' && event.delta.kind === 'waiting') {
      waiting ??= showWait();
    } else {
      clearInterval(waiting);
      waiting = undefined;
    }
    if (event.type === 'notice') say(event.level, `minicode: ${event.text}`);
    if (event.type === 'tool' && !event.view) {
      say('info', `● ${event.name} ${head(event.title, 200)}`.trimEnd());
    }
    if (event.type === 'message' && logLevel === 'debug') {
      say('debug', describe(event.message));
    }
  };
}

function describe(message: Message): string {
  if (message.role === 'user') return '';
  if (message.role === 'assistant') {
    return callsOf(message).length > 0 ? textOf(message) : '';
  }
  const { view } = message;
  const text = view?.kind === 'diff' ? view.patch : textOf(message);
  const lines = text.trimEnd().split('\n');
  const shown = lines.slice(0, RESULT_LINES).map((line) => head(line, 200));
  if (lines.length > RESULT_LINES)
    shown.push(`… ${lines.length - RESULT_LINES} more lines`);
  return shown.map((line) => `  ${line}`).join('\n');
}
