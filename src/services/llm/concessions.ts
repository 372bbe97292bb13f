import type { ImagePart, JsonObject } from '../../protocol/message.ts';
import { substituteEffort } from './effort.ts';
import { isImage } from './history.ts';
import type { Api } from './provider.ts';
import type { Outgoing } from './wire.ts';

/** What one server has turned out not to accept. */
export interface Concessions {
  noStream: boolean;
  noCacheMarks: boolean;
  /** Tools and their calls must travel as text. */
  noTools: boolean;
  /** llama.cpp has said whether the model's chat template takes tools. */
  templateChecked: boolean;
  /** llama.cpp closes a connection after a stream, so the next request needs its own. */
  noKeepAlive: boolean;
  /** Chat: the cap must be called `max_completion_tokens`. */
  newCapField: boolean;
  /** Anthropic: thinking takes a budget, as it did before adaptive thinking. */
  thinkingBudget: boolean;
  /** The server gives no summary of the thinking, or not to this account. */
  noThinkingSummary: boolean;
  /** Anthropic: tools cannot be marked for `eager_input_streaming`. */
  noEagerInput: boolean;
  /** The effort to send, since the model refused the configured one. */
  effort?: string;
  refusedEfforts: Set<string>;
  /** The highest output cap allowed. */
  cap?: number;
  omittedFields: Set<string>;
  /** Signed reasoning that the server no longer takes back. */
  staleReplays: WeakSet<JsonObject>;
  /** One bad image must not cost the model all later ones. */
  refusedImages: WeakSet<ImagePart>;
}

export function noConcessions(): Concessions {
  return {
    noStream: false,
    noCacheMarks: false,
    noTools: false,
    templateChecked: false,
    noKeepAlive: false,
    newCapField: false,
    thinkingBudget: false,
    noThinkingSummary: false,
    noEagerInput: false,
    refusedEfforts: new Set(),
    omittedFields: new Set(),
    staleReplays: new WeakSet(),
    refusedImages: new WeakSet(),
  };
}

/** Many reasoning models fix their own sampling. A value out of range is not meant. */
function refusedSampling(field: string): RegExp {
  return new RegExp(
    `${field}.{0,60}(not support|deprecated|only [\\d.]+ is allowed)|unsupported (parameter|value)\\W+${field}`,
    'i',
  );
}

/** Fields that only add something, and how a refusal of each reads. */
const OPTIONAL_FIELDS: Record<string, RegExp> = {
  stream_options: /stream_options|include_usage/,
  tool_stream: /tool_stream/,
  return_progress: /return_progress/,
  timings_per_token: /timings_per_token/,
  prompt_cache_key: /prompt_cache_key/,
  stop: /['"`]stop['"`]|stop sequence/i,
  include: /encrypted content is not supported|['"`]include['"`]/i,
  think: /does not support thinking/,
  reasoning: /unsupported parameter\W+reasoning\.effort/i,
  temperature: refusedSampling('temperature'),
  top_p: new RegExp(
    `${refusedSampling('top_p').source}|top_p.{0,4}cannot both`,
    'i',
  ),
};
const SUMMARY_FIELDS: Partial<Record<Api, string>> = {
  anthropic: 'display',
  responses: 'reasoning.summary',
};
const STALE_REASONING =
  /signature.{1,12}thinking|bound to a different conversation|invalid_encrypted_content|encrypted content.{0,200}(verified|decrypted)/i;
const NO_IMAGES = /image|vision|multi-?modal|mmproj/i;
const NO_TOOLS =
  /--jinja|enable-auto-tool-choice|(not support|unsupported|unknown|unrecognized)( \w+){0,3}:? \W{0,2}(tools|tool (use|call\w*)|function.call\w*)(?![\w[]|\.\w)|\b(tools|tool (use|call\w*)|function.call\w*)\W{0,2} (is |are )?(not |un)supported|support tool use/i;
export const TOOLS_AS_TEXT =
  'The server does not take tools; describing them in the prompt instead.';
export const SMALLEST_USEFUL_CAP = 1024;

/** Gives way if `complaint` is its kind, and says how. None applies twice. */
type Fallback = (complaint: string, sent: Outgoing) => string | undefined;

const RULES: Fallback[] = [
  dropStaleReasoning,
  omitField,
  renameCap,
  lowerCap,
  dropThinkingSummary,
  useNearestEffort,
  dropEffortLevel,
  useThinkingBudget,
  dropCacheMarks,
  dropEagerInput,
  useTextTools,
  dropImages,
  (complaint, sent) =>
    /(?<!up|down)stream|\bSSE\b/i.test(complaint)
      ? stopStreaming(sent)
      : undefined,
];

/** Learns from a refused request. Returns a notice if it is worth sending anew. */
export function concede(complaint: string, sent: Outgoing): string | undefined {
  for (const rule of RULES) {
    const notice = rule(complaint, sent);
    if (notice) return notice;
  }
  return undefined;
}

export function stopStreaming(sent: Outgoing): string | undefined {
  if (!sent.stream) return undefined;
  sent.concessions.noStream = true;
  return 'The server cannot stream, so replies will arrive whole.';
}

function dropStaleReasoning(
  complaint: string,
  { turns, concessions }: Outgoing,
): string | undefined {
  if (!STALE_REASONING.test(complaint)) return undefined;
  const replays = turns
    .flatMap((turn) => (turn.role === 'assistant' ? turn.parts : []))
    .flatMap((part) =>
      part.type === 'reasoning' && part.replay ? [part.replay] : [],
    );
  if (replays.length === 0) return undefined;
  for (const replay of replays) concessions.staleReplays.add(replay);
  return 'The server no longer accepts its earlier reasoning; going on without it.';
}

function omitField(complaint: string, sent: Outgoing): string | undefined {
  const { omittedFields } = sent.concessions;
  for (const [field, pattern] of Object.entries(OPTIONAL_FIELDS)) {
    if (omittedFields.has(field) || !pattern.test(complaint)) continue;
    omittedFields.add(field);
    return leftOut(field);
  }
  return undefined;
}

function renameCap(
  complaint: string,
  { concessions, cap }: Outgoing,
): string | undefined {
  const asked = /use .?max_completion_tokens/i.test(complaint);
  if (!asked || !cap || concessions.newCapField) return undefined;
  concessions.newCapField = true;
  return 'The server wants "max_completion_tokens"; using that name.';
}

function lowerCap(
  complaint: string,
  { concessions, cap = 0 }: Outgoing,
): string | undefined {
  if (!/max_(completion_|output_)?tokens/.test(complaint)) return undefined;
  const limit = (complaint.match(/(?<![\w-])\d+\b/g) ?? [])
    .map(Number)
    .find((number) => number >= SMALLEST_USEFUL_CAP && number < cap);
  if (!limit) return undefined;
  concessions.cap = limit;
  return `This model writes at most ${limit} tokens a reply.`;
}

function useNearestEffort(
  complaint: string,
  { concessions, endpoint }: Outgoing,
): string | undefined {
  const sent = endpoint.reasoningEffort;
  // Such a model does take the level, by another API.
  if (!sent || complaint.includes('/v1/responses')) return undefined;
  const effort = substituteEffort(complaint, sent, concessions.refusedEfforts);
  if (!effort) return undefined;
  concessions.refusedEfforts.add(sent);
  concessions.effort = effort;
  return `This model does not take the effort "${sent}"; using "${effort}".`;
}

function dropThinkingSummary(
  complaint: string,
  { concessions, endpoint }: Outgoing,
): string | undefined {
  const field = SUMMARY_FIELDS[endpoint.api];
  if (!field || !endpoint.reasoningEffort || concessions.noThinkingSummary)
    return undefined;
  if (!complaint.includes(field)) return undefined;
  concessions.noThinkingSummary = true;
  return leftOut(field);
}

/** Where thinking has a switch of its own, only some models take a level too. */
function dropEffortLevel(
  complaint: string,
  { concessions: { omittedFields }, quirks }: Outgoing,
): string | undefined {
  const field = 'reasoning_effort';
  const hasSwitch = quirks.effortStyle?.endsWith('thinking');
  if (!hasSwitch || !complaint.includes(field) || omittedFields.has(field))
    return undefined;
  omittedFields.add(field);
  return leftOut(field);
}

function leftOut(field: string): string {
  return `The server does not take "${field}"; leaving it out.`;
}

function useThinkingBudget(
  complaint: string,
  { concessions, endpoint }: Outgoing,
): string | undefined {
  const asked = endpoint.api === 'anthropic' && endpoint.reasoningEffort;
  const refused = /adaptive|output_config|effort parameter/i.test(complaint);
  if (!asked || !refused || concessions.thinkingBudget) return undefined;
  concessions.thinkingBudget = true;
  return 'This model takes a thinking budget in place of an effort.';
}

function dropCacheMarks(
  complaint: string,
  { concessions }: Outgoing,
): string | undefined {
  if (concessions.noCacheMarks || !complaint.includes('cache_control')) {
    return undefined;
  }
  concessions.noCacheMarks = true;
  return leftOut('cache_control');
}

function dropEagerInput(
  complaint: string,
  { concessions }: Outgoing,
): string | undefined {
  const field = 'eager_input_streaming';
  if (concessions.noEagerInput || !complaint.includes(field)) return undefined;
  concessions.noEagerInput = true;
  return leftOut(field);
}

function useTextTools(
  complaint: string,
  { concessions, request }: Outgoing,
): string | undefined {
  if (request.tools.length === 0 || !NO_TOOLS.test(complaint)) return undefined;
  // Such a model does take tools, by another API or when it does not stream.
  if (/\/v1\/responses|\bstream/i.test(complaint)) return undefined;
  concessions.noTools = true;
  return TOOLS_AS_TEXT;
}

function dropImages(
  complaint: string,
  { concessions, request }: Outgoing,
): string | undefined {
  if (!NO_IMAGES.test(complaint)) return undefined;
  const images = request.messages
    .flatMap((message) => (message.role === 'assistant' ? [] : message.parts))
    .filter(isImage)
    .filter((image) => !concessions.refusedImages.has(image));
  if (images.length === 0) return undefined;
  for (const image of images) concessions.refusedImages.add(image);
  return 'The server refused an image; going on without the images so far.';
}
