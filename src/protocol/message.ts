import type { View } from './view.ts';

export type JsonObject = Record<string, unknown>;

export interface TextPart {
  type: 'text';
  text: string;
  /** Written by minicode for the model; front ends do not show it. */
  note?: true;
  /** Instructions, such as a skill's, which outlive a compaction word for word. */
  lasting?: true;
  replay?: JsonObject;
}

export interface ImagePart {
  type: 'image';
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface ReasoningPart {
  type: 'reasoning';
  text: string;
  /** Opaque; goes back unchanged, and only to the message's origin. */
  replay?: JsonObject;
}

export interface ToolCall {
  type: 'call';
  /** Unique within the session. */
  id: string;
  name: string;
  input: JsonObject;
  /** Set when the arguments were cut off or unreadable: the call never runs. */
  fault?: string;
  replay?: JsonObject;
}

export type ContentPart = TextPart | ImagePart;

export interface Usage {
  /** The whole prompt, cached tokens included. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Who wrote a reply. `replay` data means nothing to anyone else. */
export interface Origin {
  api: string;
  host: string;
  model: string;
}

export interface UserMessage {
  role: 'user';
  parts: ContentPart[];
  /** From here on the model no longer sees what came since the last prompt. */
  afresh?: true;
}

export interface AssistantMessage {
  role: 'assistant';
  parts: (TextPart | ReasoningPart | ToolCall)[];
  /**
   * `cut`: the connection dropped or the user interrupted. `repeat`: it was
   * stopped because it kept repeating itself.
   */
  stop: 'end' | 'length' | 'cut' | 'repeat';
  origin: Origin;
  /** Absent when the server reported none. */
  usage?: Usage;
}

export interface ToolMessage {
  role: 'tool';
  callId: string;
  name: string;
  parts: ContentPart[];
  isError: boolean;
  /** The call's subject in one line, such as a path or a command. */
  title?: string;
  /** The files that it changed, from the working folder. */
  changed?: string[];
  /** For the screen; the model never sees it. */
  view?: View;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

export function noUsage(): Usage {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
}

export function addUsage(total: Usage, more: Usage): Usage {
  return {
    input: total.input + more.input,
    output: total.output + more.output,
    cacheRead: total.cacheRead + more.cacheRead,
    cacheWrite: total.cacheWrite + more.cacheWrite,
  };
}

/** What a person is shown of a message's text: no notes, no reasoning. */
export function textOf(message: Pick<Message, 'parts'>): string {
  const texts: string[] = [];
  for (const part of message.parts) {
    if (part.type === 'text' && !part.note) texts.push(part.text);
  }
  return texts.join('\n');
}

export function callsOf(message: AssistantMessage): ToolCall[] {
  return message.parts.filter((part) => part.type === 'call');
}

export function note(text: string): TextPart {
  return { type: 'text', text, note: true };
}
