import type { CompletionUsage } from 'openai/resources/completions';
import { isObject, parseJson } from '../../../protocol/json.ts';
import type {
  JsonObject,
  ReasoningPart,
  TextPart,
  Usage,
} from '../../../protocol/message.ts';
import { argumentText, type Draft, type DraftCall } from '../reply/draft.ts';
import { Refusal, type ReplyReader } from '../wire.ts';

// What servers really send, which is looser than OpenAI's own types.
interface Chunk {
  choices?: Choice[] | null;
  usage?: ChatUsage | null;
  prompt_progress?: { processed: number; total: number };
  /** llama.cpp's running count, which is all there is of a reply that is cut. */
  timings?: {
    cache_n?: number;
    prompt_n?: number;
    prompt_ms?: number;
    predicted_n?: number;
    predicted_ms?: number;
  };
}

interface Choice {
  delta?: Piece | null;
  message?: Piece | null;
  finish_reason?: string | null;
  usage?: ChatUsage;
  /** OpenRouter's account of a reply that failed halfway. */
  error?: JsonObject | null;
}

interface Piece extends Partial<Record<ReasoningField, unknown>> {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning_details?: JsonObject[] | null;
  encrypted_content?: string | null;
  tool_calls?: CallPiece[] | null;
  function_call?: CallPiece['function'];
}

interface CallPiece {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: JsonObject;
}

interface ChatUsage extends Partial<CompletionUsage> {
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
}

const REASONING_FIELDS = [
  'reasoning_content',
  'reasoning',
  'reasoning_text',
] as const;
type ReasoningField = (typeof REASONING_FIELDS)[number];

const FAILED_FINISH =
  /error|context_window|content_filter|sensitive|insufficient|abort|MALFORMED/;

export class ChatReader implements ReplyReader {
  private text?: TextPart;
  private reasoning?: ReasoningPart & { replay: JsonObject };
  private readonly calls: DraftCall[] = [];
  private readonly callAt = new Map<number, DraftCall>();
  /** Perhaps only an echo of the last call's name, until arguments follow. */
  private readonly doubtful = new Set<DraftCall>();

  constructor(private readonly draft: Draft) {}

  event({ choices, usage, prompt_progress: progress, timings }: Chunk): void {
    const choice = choices?.[0];
    if (choice?.error) throw new Refusal(choice.error);
    if (progress) {
      const { processed: done, total } = progress;
      this.draft.isReadingPrompt = true;
      this.draft.emit({ kind: 'waiting', done, total });
    }
    if (timings) {
      this.draft.timing = {
        readTokens: timings.prompt_n ?? 0,
        readMs: timings.prompt_ms ?? 0,
        writtenTokens: timings.predicted_n ?? 0,
        writtenMs: timings.predicted_ms ?? 0,
      };
    }
    const counts = usage ?? choice?.usage;
    if (counts) this.draft.usage = toUsage(counts);
    else if (timings) {
      const {
        cache_n: cacheRead = 0,
        prompt_n = 0,
        predicted_n: output = 0,
      } = timings;
      this.draft.usage = {
        input: cacheRead + prompt_n,
        output,
        cacheRead,
        cacheWrite: 0,
      };
    }
    if (choice?.delta) this.read(choice.delta);
    else if (choice?.message && this.draft.parts.length === 0) {
      this.read(withCallsApart(choice.message));
    }
    if (choice?.finish_reason) this.end(choice.finish_reason);
  }

  whole(body: Chunk): boolean {
    if (!body.choices) return false;
    this.event(body);
    if (body.choices[0]) this.draft.ending ??= 'end';
    return true;
  }

  private end(reason: string): void {
    if (FAILED_FINISH.test(reason)) {
      const filtered = /content_filter|sensitive/.test(reason);
      throw new Refusal({
        type: filtered ? 'invalid_prompt' : 'server_error',
        message: `The reply was stopped: ${reason}.`,
      });
    }
    this.draft.ending = /length|max_tokens/i.test(reason) ? 'length' : 'end';
  }

  private read(piece: Piece): void {
    this.readReasoning(piece);
    const text = Array.isArray(piece.content)
      ? piece.content.map((block) => block.text ?? '').join('')
      : piece.content || piece.refusal;
    if (text) {
      this.text ??= this.draft.open({ type: 'text', text: '' });
      this.draft.append(this.text, text);
    }
    for (const call of piece.tool_calls ?? []) this.readCall(call);
    if (piece.function_call && !piece.tool_calls?.length) {
      this.readCall({ function: piece.function_call });
    }
  }

  private readReasoning(piece: Piece): void {
    const field = REASONING_FIELDS.find(
      (name) => piece[name] && typeof piece[name] === 'string',
    );
    const details = piece.reasoning_details ?? [];
    if (!field && details.length === 0 && !piece.encrypted_content) return;
    this.reasoning ??= this.draft.open({
      type: 'reasoning',
      text: '',
      replay: {},
    });
    const { replay } = this.reasoning;
    if (field) replay.field ??= field;
    if (piece.encrypted_content) {
      replay.encrypted_content = piece.encrypted_content;
    }
    for (const detail of details) {
      replay.reasoning_details ??= [];
      addDetail(replay.reasoning_details as JsonObject[], detail);
    }
    const text = field
      ? String(piece[field])
      : details.map((detail) => detail.text ?? detail.summary ?? '').join('');
    this.draft.append(this.reasoning, text);
  }

  private readCall(piece: CallPiece): void {
    const json = argumentText(piece.function?.arguments);
    const call = this.callContinuedBy(piece) ?? this.startCall(piece);
    if (json && this.doubtful.delete(call)) this.draft.open(call);
    if (typeof piece.index === 'number') this.callAt.set(piece.index, call);
    call.id ||= piece.id ?? '';
    call.name ||= piece.function?.name ?? '';
    const { extra_content } = piece;
    if (extra_content) call.replay = { extra_content };
    // Some servers open with `{}` as a placeholder.
    if (call.json === '{}' && json.trim()) call.json = '';
    this.draft.append(call, json);
  }

  private startCall({ index, id, function: part }: CallPiece): DraftCall {
    const call: DraftCall = { type: 'call', id: '', name: '', json: '' };
    const before =
      typeof index === 'number' ? this.callAt.get(index) : this.calls.at(-1);
    if (!id && before && before.name === part?.name) this.doubtful.add(call);
    else this.draft.open(call);
    this.calls.push(call);
    return call;
  }

  /** Neither `index` nor `id` can be trusted to be there, or to be distinct. */
  private callContinuedBy(piece: CallPiece): DraftCall | undefined {
    const { index, id, function: part } = piece;
    const indexed = typeof index === 'number';
    if (indexed && !this.callAt.has(index) && part?.name) return undefined;
    const current = (indexed && this.callAt.get(index)) || this.calls.at(-1);
    if (!current) return undefined;
    if (id && current.id && id !== current.id) {
      const known = this.calls.findLast((call) => call.id === id);
      return known ?? (part?.name ? undefined : current);
    }
    if (!part?.name || !current.name) return current;
    if (part.name !== current.name) return undefined;
    // The name again is an echo, unless the call before it is complete.
    const opens = argumentText(part.arguments).trimStart().startsWith('{');
    return (opens || !id) && isWhole(current.json) ? undefined : current;
  }
}

function isWhole(json: string): boolean {
  return json.trimEnd().endsWith('}') && isObject(parseJson(json));
}

/** In a whole message each entry is a call, whatever its `index` says. */
function withCallsApart(message: Piece): Piece {
  const calls = message.tool_calls?.map((call, index) => ({ ...call, index }));
  return { ...message, tool_calls: calls };
}

/** OpenRouter streams a detail in pieces, and wants it back whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const key = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  const continues = last?.type === piece.type && last?.index === piece.index;
  if (!last || !continues || piece.type === 'reasoning.encrypted') {
    details.push({ ...piece });
    return;
  }
  const text = `${last[key] ?? ''}${piece[key] ?? ''}`;
  for (const [name, value] of Object.entries(piece)) last[name] ||= value;
  last[key] = text;
}

function toUsage(usage: ChatUsage): Usage {
  const details = usage.prompt_tokens_details;
  return {
    input: usage.prompt_tokens ?? 0,
    output: usage.completion_tokens ?? 0,
    cacheRead:
      details?.cached_tokens ??
      usage.prompt_cache_hit_tokens ??
      usage.cached_tokens ??
      0,
    cacheWrite: details?.cache_write_tokens ?? 0,
  };
}
