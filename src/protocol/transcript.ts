import type { Delta, Level, SessionEvent } from './event.ts';
import {
  type AssistantMessage,
  type ImagePart,
  type JsonObject,
  type Message,
  type ToolMessage,
  textOf,
} from './message.ts';
import type { View } from './view.ts';

export interface UserItem {
  kind: 'user';
  text: string;
  images: ImagePart[];
}

export interface ReplyItem {
  kind: 'text' | 'reasoning';
  text: string;
}

export interface CallItem {
  kind: 'call';
  id: string;
  /** Counts the session's calls from 1. */
  number: number;
  name: string;
  title: string;
  input: JsonObject;
  /** `lost`: the conversation went on, or ended, with no result. */
  status: 'waiting' | 'running' | 'done' | 'failed' | 'lost';
  view?: View;
  /** What the model was told, without notes. */
  output: string;
  images: ImagePart[];
}

export interface NoticeItem {
  kind: 'notice';
  level: Level;
  text: string;
}

export type Item = UserItem | ReplyItem | CallItem | NoticeItem;

/** A conversation as people see it. No event costs more as it grows. */
export class Transcript {
  /** Only grows, and its items never change: each can be drawn once. */
  readonly finished: Item[] = [];
  private drafts: ReplyItem[] = [];
  private readonly openCalls = new Map<string, CallItem>();
  private callCount = 0;

  constructor(messages: Iterable<Message> = []) {
    for (const message of messages) this.add(message);
  }

  /** What follows `finished`. An item that changes becomes a new object. */
  get live(): Item[] {
    return [...this.openCalls.values(), ...this.drafts];
  }

  apply(event: SessionEvent): void {
    if (event.type === 'delta') this.stream(event.delta);
    else if (event.type === 'message') this.add(event.message);
    else if (event.type === 'tool') this.progress(event);
    else if (event.type === 'turn_end') this.settle();
    else if (event.type === 'notice') {
      const { level, text } = event;
      this.finished.push({ kind: 'notice', level, text });
    }
  }

  private stream(delta: Delta): void {
    if (delta.kind === 'restart') this.drafts = [];
    if (!('text' in delta) || !delta.text) return;
    const continues = this.drafts.at(-1)?.kind === delta.kind;
    const before = continues ? this.drafts.pop()?.text : '';
    this.drafts.push({ kind: delta.kind, text: before + delta.text });
  }

  private progress(event: SessionEvent & { type: 'tool' }): void {
    const { callId, name, title, view } = event;
    const call = this.openCalls.get(callId);
    if (!call) return;
    this.openCalls.set(callId, {
      ...call,
      name,
      title,
      view: view ?? call.view,
      status: 'running',
    });
  }

  private add(message: Message): void {
    if (message.role === 'tool') {
      this.addResult(message);
      return;
    }
    this.settle();
    if (message.role === 'assistant') {
      this.addReply(message);
      return;
    }
    const text = textOf(message);
    const images = message.parts.filter((part) => part.type === 'image');
    if (text || images.length > 0) {
      this.finished.push({ kind: 'user', text, images });
    }
  }

  private addReply({ parts }: AssistantMessage): void {
    for (const part of parts) {
      if (part.type === 'call') {
        this.openCalls.set(part.id, {
          kind: 'call',
          id: part.id,
          number: ++this.callCount,
          name: part.name,
          title: '',
          input: part.input,
          status: 'waiting',
          output: '',
          images: [],
        });
      } else if (part.text.trim() && !('note' in part)) {
        this.finished.push({ kind: part.type, text: part.text });
      }
    }
  }

  private addResult(result: ToolMessage): void {
    const call = this.openCalls.get(result.callId);
    if (!call) return;
    this.openCalls.delete(call.id);
    this.finished.push({
      ...call,
      name: result.name,
      title: result.title ?? '',
      status: result.isError ? 'failed' : 'done',
      view: result.view,
      output: textOf(result),
      images: result.parts.filter((part) => part.type === 'image'),
    });
  }

  /** Nothing that is live now will be heard of again. */
  private settle(): void {
    this.drafts = [];
    for (const call of this.openCalls.values()) {
      this.finished.push({ ...call, status: 'lost' });
    }
    this.openCalls.clear();
  }
}

/** Every item of a stored conversation, calls with no result included. */
export function itemsOf(messages: Iterable<Message>): Item[] {
  const { finished, live } = new Transcript(messages);
  return [...finished, ...live];
}
