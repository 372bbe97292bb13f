import type { Eventually } from '../agent/tool.ts';
import {
  type AssistantMessage,
  type JsonObject,
  noUsage,
  type ToolCall,
  type Usage,
} from '../protocol/message.ts';
import type { Config } from '../services/config/index.ts';
import { DEFAULT_CONTEXT_WINDOW, type Model } from '../services/llm/model.ts';
import type { ModelRequest } from '../services/llm/provider.ts';

export interface ProviderRequest extends ModelRequest {
  temperature?: number;
  topP?: number;
}

export interface ProviderReply {
  text?: string;
  calls?: { name: string; input: JsonObject; id?: string }[];
  usage?: Partial<Usage>;
}

/** A model that the program reaches by its own means. */
export interface CustomProvider {
  complete(request: ProviderRequest): Eventually<string | ProviderReply>;
}

export function customModel(provider: CustomProvider, config: Config): Model {
  const name = config.get((all) => all.model) ?? 'custom';
  const sampling = {
    temperature: config.get((all) => all.temperature),
    topP: config.get((all) => all.topP),
    maxOutputTokens: config.get((all) => all.maxOutputTokens),
  };
  const complete = async (request: ModelRequest): Promise<AssistantMessage> => {
    let streamed = false;
    const reply = await provider.complete({
      ...sampling,
      ...request,
      onDelta(delta) {
        streamed = true;
        request.onDelta?.(delta);
      },
    });
    const whole = typeof reply === 'string' ? { text: reply } : reply;
    if (whole.text && !streamed)
      request.onDelta?.({ kind: 'text', text: whole.text });
    return toMessage(whole, name);
  };
  return {
    name,
    provider: { complete },
    contextWindow:
      config.get((all) => all.contextWindow) ?? DEFAULT_CONTEXT_WINDOW,
  };
}

function toMessage(
  { text, calls = [], usage }: ProviderReply,
  model: string,
): AssistantMessage {
  const called = calls.map(
    ({
      name,
      input,
      id = `call_${Bun.randomUUIDv7('base64url')}`,
    }): ToolCall => ({ type: 'call', id, name, input }),
  );
  return {
    role: 'assistant',
    parts: text ? [{ type: 'text', text }, ...called] : called,
    stop: 'end',
    origin: { api: 'custom', host: '', model },
    usage: usage && { ...noUsage(), ...usage },
  };
}
