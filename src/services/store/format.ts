import { UsageError } from '../../platform/errors.ts';
import type { Entry } from '../../protocol/entry.ts';
import { plural } from '../../protocol/words.ts';
import { SessionLog } from './log.ts';
import { fillGaps, lostMessage } from './repair.ts';

const VERSION = 1;

/** What a list of sessions shows. */
export interface Labels {
  title?: string;
  name?: string;
  archived?: boolean;
}

/** `after` counts the messages before an entry, and so reveals a lost line. */
type Line =
  (Entry & { after: number }) | ({ type: 'header'; version: number } & Labels);

export function headerLine(labels: Labels): string {
  return `${JSON.stringify({ type: 'header', version: VERSION, ...labels })}\n`;
}

export function entryLine(entry: Entry, after: number): string {
  return `${JSON.stringify({ after, ...entry })}\n`;
}

export function parseHeader(text: string): Labels {
  const line = parseLine(text.split('\n', 1)[0] ?? '');
  return line?.type === 'header' ? line : {};
}

/** Loads the good lines; every message keeps the index that it had. */
export function parseLog(id: string, text: string): SessionLog {
  const log = new SessionLog();
  let damaged = 0;
  for (const raw of text.split('\n')) {
    if (raw.includes('\0')) damaged++;
    // A power cut leaves NULs in place of data, and whole lines next to them.
    for (const piece of raw.split(/\0+/)) {
      const line = parseLine(piece);
      if (line?.type === 'header') checkVersion(id, line.version);
      else if (line && line.after <= text.length) {
        if (line.after < log.messages.length) {
          log.append({ type: 'rewind', keep: line.after });
        }
        log.hasGaps ||= log.messages.length < line.after;
        while (log.messages.length < line.after)
          log.messages.push(lostMessage());
        log.append(line);
      } else if (piece === raw && raw.trim()) damaged++;
    }
  }
  if (log.hasGaps) fillGaps(log.messages);
  if (damaged > 0) {
    log.problems.push(
      `Session ${id} has ${plural(damaged, 'damaged line')}; all the rest was loaded.`,
    );
  }
  return log;
}

/** Adds later lines to a log. False, with `log` spoilt, unless they simply follow on. */
export function continueLog(log: SessionLog, text: string): boolean {
  return text.split('\n').every((raw) => {
    const line = parseLine(raw);
    if (!line) return !raw.trim();
    const follows =
      line.type !== 'header' &&
      line.type !== 'rewind' &&
      line.after === log.messages.length;
    if (follows) log.append(line);
    return follows;
  });
}

function checkVersion(id: string, version: number): void {
  if (version === VERSION) return;
  throw new UsageError(
    `A newer minicode wrote session ${id} (format ${version}; this one reads ${VERSION}). Update minicode to open it.`,
  );
}

function parseLine(text: string): Line | undefined {
  try {
    const line: Line = JSON.parse(text.trim());
    return isSound(line) ? line : undefined;
  } catch {
    return undefined;
  }
}

function isSound(line: Line): boolean {
  if (line.type === 'header') return Number.isInteger(line.version);
  if (!Number.isInteger(line.after) || line.after < 0) return false;
  if (line.type === 'message') return Array.isArray(line.message.parts);
  if (line.type === 'compaction') return line.start <= line.after;
  if (line.type === 'rewind') return line.keep >= 0;
  return line.type === 'state';
}
