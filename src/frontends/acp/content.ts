import { resolve } from 'node:path';
import type {
  ContentBlock,
  ToolCall,
  ToolCallContent,
  ToolKind,
} from '@agentclientprotocol/sdk';
import type { ContentPart, JsonObject } from '../../protocol/message.ts';
import { type View, viewText } from '../../protocol/view.ts';
import { codeBlock } from '../../protocol/words.ts';
import { diffsOf, type OnDisk } from './diff.ts';

const KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ['Read', 'read'],
  ['Write', 'edit'],
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Glob', 'search'],
  ['Grep', 'search'],
  ['KnowledgeSearch', 'search'],
  ['Bash', 'execute'],
  ['BashOutput', 'execute'],
  ['KillShell', 'execute'],
  ['Think', 'think'],
  ['TodoWrite', 'think'],
  ['WebSearch', 'fetch'],
  ['WebFetch', 'fetch'],
  ['WebBrowser', 'fetch'],
]);

export function kindOf(tool: string): ToolKind {
  return KINDS.get(tool) ?? 'other';
}

export function describeCall(
  tool: string,
  input: JsonObject,
  cwd: string,
): Pick<ToolCall, 'kind' | 'locations' | 'rawInput'> {
  const kind = kindOf(tool);
  const path = input.file_path ?? input.notebook_path ?? input.path;
  const located = kind !== 'other' && typeof path === 'string';
  const locations = located ? [{ path: resolve(cwd, path) }] : [];
  return { kind, locations, rawInput: input };
}

export function textContent(text: string): ToolCallContent {
  return { type: 'content', content: { type: 'text', text: codeBlock(text) } };
}

export function blockOf(part: ContentPart): ContentBlock {
  return part.type === 'text'
    ? { type: 'text', text: part.text }
    : { type: 'image', mimeType: part.mediaType, data: part.data };
}

export async function viewContent(
  view: View,
  cwd: string,
  onDisk: OnDisk,
): Promise<ToolCallContent[]> {
  const diffs =
    view.kind === 'diff'
      ? await diffsOf(resolve(cwd, view.path), view.patch, onDisk)
      : [];
  return diffs.length > 0
    ? diffs.map((diff) => ({ type: 'diff', ...diff }))
    : [textContent(viewText(view))];
}
