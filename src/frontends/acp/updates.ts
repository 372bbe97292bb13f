import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Session } from '../../agent/session.ts';
import type { Delta, SessionEvent } from '../../protocol/event.ts';
import {
  type AssistantMessage,
  type Message,
  type ToolMessage,
  textOf,
} from '../../protocol/message.ts';
import type { ChecklistItem } from '../../protocol/view.ts';
import {
  blockOf,
  describeCall,
  kindOf,
  textContent,
  viewContent,
} from './content.ts';
import type { OnDisk } from './diff.ts';

/** Words of minicode's own, set apart from the model's. */
export function aside(text: string): SessionUpdate {
  return chunk('text', `\n\n${text}\n\n`);
}

export async function historyOf(session: Session): Promise<SessionUpdate[]> {
  const updates = session.log
    .history()
    .map((message) => updatesOf(message, session.cwd, 'unknown'));
  return (await Promise.all(updates)).flat();
}

/** Puts a live session's events into the protocol's words. */
export class UpdateMapper {
  /** The kinds of text that the editor has had of the reply being written. */
  private readonly streamed = new Set<string>();

  constructor(private readonly cwd: string) {}

  async tell(event: SessionEvent): Promise<SessionUpdate[]> {
    switch (event.type) {
      case 'turn_start':
        this.streamed.clear();
        return [];
      case 'delta':
        return this.stream(event.delta);
      case 'notice':
        return [aside(event.text)];
      case 'message':
        return this.finish(event.message);
      case 'tool':
        return [
          {
            sessionUpdate: 'tool_call_update',
            toolCallId: event.callId,
            title: titleOf(event),
            kind: kindOf(event.name),
            status: 'in_progress',
            content:
              event.view &&
              (await viewContent(event.view, this.cwd, 'unknown')),
          },
        ];
      default:
        return [];
    }
  }

  private stream(delta: Delta): SessionUpdate[] {
    // The protocol cannot take text back.
    if (delta.kind === 'restart' && this.streamed.size > 0) {
      this.streamed.clear();
      return [aside('(That reply was dropped. It starts again.)')];
    }
    if (!('text' in delta) || !delta.text) return [];
    this.streamed.add(delta.kind);
    return [chunk(delta.kind, delta.text)];
  }

  private async finish(message: Message): Promise<SessionUpdate[]> {
    if (message.role === 'user') return [];
    if (message.role === 'tool') return resultOf(message, this.cwd, 'after');
    const parts = message.parts.filter(({ type }) => !this.streamed.has(type));
    this.streamed.clear();
    return replyOf(parts, this.cwd);
  }
}

async function updatesOf(
  message: Message,
  cwd: string,
  onDisk: OnDisk,
): Promise<SessionUpdate[]> {
  if (message.role === 'tool') return resultOf(message, cwd, onDisk);
  if (message.role === 'assistant') return replyOf(message.parts, cwd);
  return message.parts
    .filter((part) => !('note' in part))
    .map((part) => ({
      sessionUpdate: 'user_message_chunk',
      content: blockOf(part),
    }));
}

function replyOf(
  parts: AssistantMessage['parts'],
  cwd: string,
): SessionUpdate[] {
  return parts.flatMap((part): SessionUpdate[] => {
    if (part.type !== 'call')
      return part.text && !('note' in part)
        ? [chunk(part.type, part.text)]
        : [];
    return [
      {
        sessionUpdate: 'tool_call',
        toolCallId: part.id,
        title: part.name,
        status: 'pending',
        ...describeCall(part.name, part.input, cwd),
      },
    ];
  });
}

async function resultOf(
  result: ToolMessage,
  cwd: string,
  onDisk: OnDisk,
): Promise<SessionUpdate[]> {
  const { view, parts } = result;
  const shown = view
    ? await viewContent(view, cwd, onDisk)
    : [textContent(textOf(result))];
  const images = parts
    .filter((part) => part.type === 'image')
    .map((part) => ({ type: 'content', content: blockOf(part) }) as const);
  const update: SessionUpdate = {
    sessionUpdate: 'tool_call_update',
    toolCallId: result.callId,
    title: titleOf(result),
    kind: kindOf(result.name),
    status: result.isError ? 'failed' : 'completed',
    content: [...shown, ...images],
  };
  return view?.kind === 'checklist' ? [update, planOf(view.items)] : [update];
}

function planOf(items: ChecklistItem[]): SessionUpdate {
  return {
    sessionUpdate: 'plan',
    entries: items.map(({ text, status }) => ({
      content: text,
      status,
      priority: 'medium',
    })),
  };
}

function titleOf({ name, title }: { name: string; title?: string }): string {
  return `${name} ${title ?? ''}`.trim();
}

function chunk(kind: 'text' | 'reasoning', text: string): SessionUpdate {
  return {
    sessionUpdate:
      kind === 'text' ? 'agent_message_chunk' : 'agent_thought_chunk',
    content: { type: 'text', text },
  };
}
