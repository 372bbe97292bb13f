import { head, tail } from '../../platform/clip.ts';
import { type Message, textOf } from '../../protocol/message.ts';
import { lastingParts } from '../store/log.ts';
import { charsFor, estimateText } from './tokens.ts';

/** A longer request is mostly a paste, and says what to do at its ends. */
const LONGEST_REQUEST_TOKENS = 3000;
/** Less than this says nothing, so the summary has to stand for it. */
const SHORTEST_TOKENS = 40;
const GAP = '\n[… the middle is left out here, and is in the summary …]\n';

/**
 * What the user asked before message `end`, in about `tokens`. The request that
 * is being worked on comes whole, on top of that.
 */
export function requestsBefore(
  messages: readonly Message[],
  end: number,
  tokens: number,
  isWorking: boolean,
): string[] {
  const requestsIn = (some: readonly Message[]): string[] =>
    some.flatMap((one) => (one.role === 'user' && textOf(one)) || []);
  const requests = requestsIn(messages.slice(0, end));
  const hasCurrent = isWorking && requestsIn(messages.slice(end)).length === 0;
  const current = hasCurrent ? requests.splice(-1) : [];
  return [...fit(requests, tokens, LONGEST_REQUEST_TOKENS), ...current];
}

/** The skills and commands that were loaded before `end`. The latest comes whole. */
export function instructionsBefore(
  messages: readonly Message[],
  end: number,
  tokens: number,
): string[] {
  const textsIn = (some: readonly Message[]): string[] =>
    some.flatMap(lastingParts).map(({ text }) => text);
  const inContext = textsIn(messages.slice(end));
  const texts = [...new Set(textsIn(messages.slice(0, end)).reverse())]
    .filter((text) => !inContext.includes(text))
    .reverse();
  const latest = texts.splice(-1);
  return [...fit(texts, tokens, tokens), ...latest];
}

/**
 * Short texts stay whole, and long ones share what is left. If they are too
 * many even for that, the first and the latest stay.
 */
function fit(texts: string[], tokens: number, longest: number): string[] {
  let left = tokens;
  const kept = new Set<number>();
  for (const at of new Set([0, ...[...texts.keys()].reverse()])) {
    left -= Math.min(estimateText(texts[at] ?? ''), SHORTEST_TOKENS);
    if (left < 0) break;
    kept.add(at);
  }
  const chosen = texts.filter((_, at) => kept.has(at));
  const sizes = chosen.map(estimateText).sort((a, b) => a - b);
  let cap = longest;
  left = tokens;
  for (const [at, size] of sizes.entries()) {
    const share = left / (sizes.length - at);
    if (size > share) {
      cap = Math.min(cap, share);
      break;
    }
    left -= size;
  }
  return chosen.map((text) => shorten(text, cap));
}

function shorten(text: string, tokens: number): string {
  if (estimateText(text) <= tokens) return text;
  const half = Math.floor(charsFor(text, tokens - estimateText(GAP)) / 2);
  return head(text, half) + GAP + tail(text, half);
}
