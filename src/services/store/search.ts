import { textOf } from '../../protocol/message.ts';
import { readBlob } from '../storage/blobs.ts';
import type { SessionInfo } from './catalog.ts';
import { parseLog } from './format.ts';
import type { SessionLog } from './log.ts';

const EXCERPT = { before: 20, after: 80 };

export interface SessionMatch extends SessionInfo {
  /** The words around the match; empty if only the title or name has it. */
  excerpt: string;
}

/** The sessions whose title, name, prompts or answers hold `wanted`. */
export function searchSessions(
  sessions: readonly SessionInfo[],
  wanted: string,
): SessionMatch[] {
  const inLabel = patternFor(wanted);
  // Only a log that holds the text, as JSON spells it, is worth parsing.
  const inLog = patternFor(JSON.stringify(wanted).slice(1, -1));
  return sessions.flatMap((info) => {
    const text = readBlob(info.path)?.toString() ?? '';
    const entries = text.slice(text.indexOf('\n') + 1);
    const excerpt = inLog.test(entries)
      ? excerptOf(parseLog(info.id, entries), wanted)
      : undefined;
    const isLabelled = inLabel.test(`${info.title}\n${info.name ?? ''}`);
    return excerpt || isLabelled ? { ...info, excerpt: excerpt ?? '' } : [];
  });
}

/** The words around `wanted` in what the user or the model said. Case does not matter. */
export function excerptOf(log: SessionLog, wanted: string): string | undefined {
  const pattern = patternFor(wanted);
  for (const message of log.messages) {
    const text = message.role === 'tool' ? '' : textOf(message);
    const at = text.search(pattern);
    if (at < 0) continue;
    const from = Math.max(0, at - EXCERPT.before);
    const words = text.slice(from, at + EXCERPT.after).toWellFormed();
    return (from > 0 ? '…' : '') + words.replace(/\s+/g, ' ');
  }
  return undefined;
}

function patternFor(text: string): RegExp {
  return new RegExp(RegExp.escape(text), 'iu');
}
