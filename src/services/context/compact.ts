import { tail } from '../../platform/clip.ts';
import type { Compaction, Digest } from '../../protocol/entry.ts';
import type { Message } from '../../protocol/message.ts';
import { deriveContext } from './derive.ts';
import { instructionsBefore, requestsBefore } from './requests.ts';
import { tell } from './story.ts';
import { type Summariser, summarise } from './summarise.ts';
import {
  charsFor,
  estimateMessage,
  estimateMessages,
  estimateText,
} from './tokens.ts';

/** Shares of the room. A compaction frees enough not to be due again soon. */
const SHARE = {
  goal: 0.6,
  recent: 0.2,
  lastStep: 0.6,
  requests: 0.2,
  instructions: 0.2,
  summary: 0.15,
  files: 0.2,
};
const MAX_SUMMARY_TOKENS = 3000;
const COLLAPSED_OUTPUT_CHARS = 60;
const SUMMARISED_OUTPUT_CHARS = 1200;

interface CompactionInput {
  messages: readonly Message[];
  current: Compaction | undefined;
  /** What the conversation may take, in estimated tokens. */
  room: number;
  /** Kept word for word. */
  pinned: string[];
  /** Set when the user asks: then everything is summarised. */
  thorough?: boolean;
  summariser: Omit<Summariser, 'tokens'>;
}

export interface Compacted {
  method: string;
  compaction: Compaction;
  /** The estimated size of the context that it leaves. */
  tokens: number;
}

/** The cheapest way that frees enough, or else the strongest. */
export async function compact(material: CompactionInput): Promise<Compacted> {
  const { messages, current, room, thorough } = material;
  const before = estimateMessages(deriveContext(messages, current));
  const goal = Math.min(room * SHARE.goal, before * 0.8);
  const recent = thorough ? messages.length : recentStart(material);
  const cheap = [
    () =>
      measured(
        'snipped old output',
        { start: 0, ...current, snipBefore: recent },
        messages,
      ),
    () =>
      measured(
        'collapsed finished steps',
        collapsed(material, recent),
        messages,
      ),
  ];
  for (const attempt of thorough ? [] : cheap) {
    const result = attempt();
    if (result.tokens <= goal) return result;
  }
  return measured('summarised', await summarised(material, recent), messages);
}

type Plan = Omit<Compaction, 'at'>;

function measured(
  method: string,
  plan: Plan,
  messages: readonly Message[],
): Compacted {
  const { start, snipBefore, digest } = plan;
  const compaction = { start, snipBefore, digest, at: messages.length };
  return {
    method,
    compaction,
    tokens: estimateMessages(deriveContext(messages, compaction)),
  };
}

/** Where the part that stays as it is begins: never between call and result. */
function recentStart({ messages, current, room }: CompactionInput): number {
  let start = messages.length;
  let tokens = 0;
  for (let at = start - 1; at >= (current?.start ?? 0); at--) {
    const message = messages[at] as Message;
    tokens += estimateMessage(message);
    // The model has not seen the last step or prompt yet.
    const share = start === messages.length ? SHARE.lastStep : SHARE.recent;
    if (tokens > room * share) break;
    if (message.role !== 'tool') start = at;
  }
  return start;
}

function collapsed(material: CompactionInput, start: number): Plan {
  const { requests = [], summary = '' } = material.current?.digest ?? {};
  const story = storyUpTo(material, start, COLLAPSED_OUTPUT_CHARS);
  return planWith({ requests, summary, story }, material, start);
}

async function summarised(
  material: CompactionInput,
  start: number,
): Promise<Plan> {
  const { messages, current, room, thorough, summariser } = material;
  const tokens = Math.min(
    MAX_SUMMARY_TOKENS,
    Math.max(100, room * SHARE.summary),
  );
  const earlier = current?.digest?.summary ?? '';
  const transcript = storyUpTo(material, start, SUMMARISED_OUTPUT_CHARS);
  const requests = requestsBefore(
    messages,
    start,
    room * SHARE.requests,
    !thorough,
  );
  const summary = await summarise(earlier, transcript, {
    ...summariser,
    tokens,
  });
  if (summary !== undefined)
    return planWith({ requests, summary, story: '' }, material, start);
  // A model too weak to summarise still gets the latest steps.
  const steps = storyUpTo(material, start, COLLAPSED_OUTPUT_CHARS);
  const story = tail(steps, charsFor(steps, tokens));
  return planWith({ requests, summary: earlier, story }, material, start);
}

function planWith(
  told: Omit<Digest, 'files' | 'pinned'>,
  material: CompactionInput,
  start: number,
): Plan {
  const { messages, room, pinned } = material;
  const digest = {
    ...told,
    files: changedFiles(material),
    pinned: [
      ...instructionsBefore(messages, start, room * SHARE.instructions),
      ...pinned,
    ],
  };
  return { start, snipBefore: start, digest };
}

function storyUpTo(
  { messages, current, room }: CompactionInput,
  end: number,
  outputChars: number,
): string {
  const told = messages.slice(current?.start ?? 0, end);
  // A message that is larger than the window was never read whole either.
  const story = tell(told, outputChars, Math.ceil(room * 5));
  return [current?.digest?.story, story].filter(Boolean).join('\n');
}

/** Every file changed so far; if they are too many, the latest. */
function changedFiles({ messages, current, room }: CompactionInput): string[] {
  const fresh = messages
    .slice(current?.start ?? 0)
    .flatMap((message) => (message.role === 'tool' && message.changed) || []);
  const files = [
    ...new Set([...(current?.digest?.files ?? []), ...fresh].reverse()),
  ];
  let left = room * SHARE.files;
  const fitting = files.filter((file) => {
    left -= estimateText(file);
    return left >= 0;
  });
  return (
    fitting.length < files.length ? [...fitting, '(and earlier ones)'] : fitting
  ).reverse();
}
