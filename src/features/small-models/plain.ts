import { extname } from 'node:path';
import {
  type ContentPart,
  type Message,
  note,
  type ToolCall,
  type ToolMessage,
} from '../../protocol/message.ts';
import { codeBlock } from '../../protocol/words.ts';
import { languageOf } from '../../services/code/languages.ts';
import { VERBS } from './format.ts';

/** Marks a call that was made from the reply's own text. */
export const FROM_TEXT = { fromText: true } as const;

/** Opens the line of evidence that lists the project's files. */
export const FILE_LIST = 'Files in the project: ';

/** The history with no call in it but those of `declared` tools. */
export function asPlainText(
  messages: readonly Message[],
  declared: readonly string[],
): Message[] {
  const kept = new Set<string>();
  return withFileListFirst(messages).map((message): Message => {
    if (message.role === 'user')
      return { ...message, parts: message.parts.map(withoutNumbers) };
    if (message.role === 'tool')
      return kept.has(message.callId)
        ? message
        : { role: 'user', parts: resultAsText(message) };
    const parts = message.parts.flatMap((part) => {
      if (part.type !== 'call') return part;
      if (part.replay?.fromText) return [];
      if (!declared.includes(part.name)) return note(callAsText(part));
      kept.add(part.id);
      return part;
    });
    return { ...message, parts };
  });
}

/** The list is the same whatever the prompt, so ahead of it a server's cache keeps it. */
function withFileListFirst(messages: readonly Message[]): readonly Message[] {
  const [prompt, evidence, ...rest] = messages;
  if (prompt?.role !== 'user' || evidence?.role !== 'user') return messages;
  const lists: ContentPart[] = [];
  const others = evidence.parts.flatMap((part) => {
    if (part.type !== 'text' || !part.note || !part.text.startsWith(FILE_LIST))
      return part;
    const [list = '', ...more] = part.text.split('\n\n');
    lists.push(note(list));
    return more.length > 0 ? note(more.join('\n\n')) : [];
  });
  return [
    { ...prompt, parts: [...lists, ...prompt.parts] },
    ...(others.length > 0 ? [{ ...evidence, parts: others }] : []),
    ...rest,
  ];
}

/** A file as the model is to write one. */
export function showFile(path: string, text: string): string {
  return `${path}\n${codeBlock(text, languageOf(path) ?? extname(path).slice(1))}`;
}

/** A small model would copy Read's line numbers into its code. */
export function unnumbered(text: string): string {
  return text.replace(/^\d+\t/gm, '');
}

function withoutNumbers(part: ContentPart): ContentPart {
  const isFile =
    part.type === 'text' && part.note && part.text.startsWith('Attached ');
  return isFile ? { ...part, text: unnumbered(part.text) } : part;
}

function callAsText({ name, input }: ToolCall): string {
  const line = VERBS.find(({ tool }) => tool === name);
  if (line) return `${line.verb}: ${input[line.argument]}`;
  const code = input.content ?? input.new_string;
  return typeof code === 'string'
    ? showFile(String(input.file_path), code)
    : `(${name})`;
}

function resultAsText({
  name,
  title = '',
  isError,
  parts,
}: ToolMessage): ContentPart[] {
  return parts.map((part) => {
    if (part.type !== 'text' || part.note) return part;
    if (name === 'Read' && !isError) {
      // A long file's outline is no part of its text, and must not be copied as such.
      const [page = '', ...outline] = part.text.split(
        /^(?=Outline of the rest)/m,
      );
      return note([showFile(title, unnumbered(page)), ...outline].join('\n'));
    }
    const isOutput = name === 'Bash' || (name === 'Grep' && !isError);
    return note(isOutput ? `Output:\n${codeBlock(part.text)}` : part.text);
  });
}
