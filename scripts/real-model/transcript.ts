import type { SessionEvent } from '../../src/protocol/event.ts';
import type { Message } from '../../src/protocol/message.ts';
import type { Report } from '../../src/protocol/report.ts';

/** Reads what `--output-format stream-json` printed. */
export function parseTranscript(transcript: string): {
  messages: Message[];
  report: Report;
} {
  const lines = Bun.JSONL.parse(transcript);
  const report = lines.pop() as Report | undefined;
  if (!report?.stop_reason) throw new Error('minicode gave no result.');
  const messages = (lines as SessionEvent[])
    .filter((event) => event.type === 'message')
    .map((event) => event.message);
  return { messages, report };
}
