import { join } from 'node:path';
import { head, tail } from '../platform/clip.ts';
import { messageOf } from '../platform/errors.ts';
import { type ToolMessage, textOf } from '../protocol/message.ts';
import { batchLimit } from '../services/context/budget.ts';
import { charsFor } from '../services/context/tokens.ts';
import { writeBlob } from '../services/storage/blobs.ts';
import type { Session } from './session.ts';

/** Left for the line that says where the rest is. */
const POINTER_CHARS = 400;

/** The least that a result keeps, however many others there are. */
const LEAST_CHARS = 2 * POINTER_CHARS;

/** Shares out the room that the results of one reply have. */
export class Spiller {
  private left: number;

  constructor(
    private readonly session: Session,
    private waiting: number,
  ) {
    this.left = batchLimit(session.model.contextWindow);
  }

  async fit(result: ToolMessage): Promise<ToolMessage> {
    const { session } = this;
    const whole = textOf(result);
    const share = this.left - --this.waiting * LEAST_CHARS;
    // A Chinese character takes the room of several English ones.
    const byTokens = charsFor(whole, session.model.contextWindow / 4);
    const limit = Math.max(
      LEAST_CHARS,
      Math.min(session.resultLimit, share, byTokens),
    );
    this.left -= Math.min(whole.length, limit);
    return whole.length <= limit ? result : spill(session, result, limit);
  }
}

/** Stores a long result whole, and leaves its head, its tail and the path. */
function spill(
  session: Session,
  result: ToolMessage,
  limit: number,
): ToolMessage {
  const whole = textOf(result);
  const name = `${Bun.hash(whole).toString(36)}.txt`;
  const path = join(session.outputDir, name);
  const where = store(path, whole);
  const half = Math.max(0, Math.floor((limit - POINTER_CHARS) / 2));
  const text = `${head(whole, half)}\n[… cut from ${whole.length} characters. ${where}]\n${tail(whole, half)}`;
  const others = result.parts.filter(
    (part) => part.type !== 'text' || part.note,
  );
  const first = result.parts.find((part) => part.type === 'text' && !part.note);
  return { ...result, parts: [{ ...first, type: 'text', text }, ...others] };
}

/** Says where the text is. */
function store(path: string, text: string): string {
  try {
    writeBlob(path, text);
    return `Read or Grep the whole of it: ${path}`;
  } catch (error) {
    return `It could not be stored: ${messageOf(error)}`;
  }
}
