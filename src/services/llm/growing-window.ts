/**
 * A window costs memory and loading time for its whole size, used or not. So
 * where minicode chooses it, it starts small and doubles as the job needs.
 */
import type { AssistantMessage } from '../../protocol/message.ts';
import type { ModelRequest } from './provider.ts';

const BYTES_PER_TOKEN = 3.5;
const IMAGE_TOKENS = 1500;

/** It may err either way, since a prompt that does not fit is sent again. */
export function tokensNeeded(
  { system, tools, messages, maxOutputTokens = Infinity }: ModelRequest,
  replyRoom: number,
): number {
  const parts = messages.flatMap((message) => [...message.parts]);
  const texts = parts.filter(({ type }) => type !== 'image');
  const estimate =
    Buffer.byteLength(JSON.stringify([system, tools, texts])) /
      BYTES_PER_TOKEN +
    (parts.length - texts.length) * IMAGE_TOKENS;
  const last = messages.findLast((one) => one.role === 'assistant')?.usage;
  const counted = last ? last.input + last.output : 0;
  return Math.max(estimate, counted) + Math.min(maxOutputTokens, replyRoom);
}

export function grownTo(needed: number, first: number, limit: number): number {
  let window = first;
  while (window < needed) window *= 2;
  return Math.min(window, limit);
}

/** Whether the window, and not the output cap, cut the reply off. */
export function hasFilled(
  { stop, usage }: AssistantMessage,
  window: number,
): boolean {
  const used = usage ? usage.input + usage.output : 0;
  return stop === 'length' && used >= window * 0.99;
}
