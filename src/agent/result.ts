import { messageOf } from '../platform/errors.ts';
import type { ToolCall, ToolMessage } from '../protocol/message.ts';
import type { ToolResult } from './tool.ts';

export function failure(call: ToolCall, error: unknown): ToolMessage {
  return toMessage(call, { content: messageOf(error), isError: true });
}

export function toMessage(
  call: ToolCall,
  output: string | ToolResult,
): ToolMessage {
  const result: ToolResult =
    typeof output === 'string' ? { content: output } : output;
  const { content, view, isError = false } = result;
  const parts: ToolMessage['parts'] =
    typeof content === 'string'
      ? [{ type: 'text', text: content || '(no output)' }]
      : content;
  return {
    role: 'tool',
    callId: call.id,
    name: call.name,
    parts,
    isError,
    view,
  };
}
