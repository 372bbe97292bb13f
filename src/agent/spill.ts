import { join } from 'node:path';
import { head, tail } from '../platform/clip.ts';
import { messageOf } from '../platform/errors.ts';
import { type ToolMessage, textOf } from '../protocol/message.ts';
import type { Session } from './session.ts';

/** Left for the line that says where the rest is. */
const POINTER_CHARS = 400;

/** Stores a long result whole, and leaves its head, its tail and the path. */
export async function spill(
  session: Session,
  result: ToolMessage,
  limit = session.resultLimit,
): Promise<ToolMessage> {
  const whole = textOf(result);
  if (whole.length <= limit) return result;
  const name = `${Bun.hash(result.callId).toString(36)}.txt`;
  const path = join(session.outputDir, name);
  const where = await Bun.write(path, whole).then(
    () => `Read or Grep the whole of it: ${path}`,
    (error) => `It could not be stored: ${messageOf(error)}`,
  );
  const half = Math.max(0, Math.floor((limit - POINTER_CHARS) / 2));
  const text = `${head(whole, half)}\n[… cut from ${whole.length} characters. ${where}]\n${tail(whole, half)}`;
  const others = result.parts.filter(
    (part) => part.type !== 'text' || part.note,
  );
  return { ...result, parts: [{ type: 'text', text }, ...others] };
}
