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
/** Ends the evidence for a question. */
export const ANSWER_REQUEST = 'If the question needs no file, just answer it.';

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

/**
 * Ahead of a question, the list stays in a server's cache for the next one. It
 * stays behind a request for a change, which a model may otherwise not act on.
 */
function withFileListFirst(messages: readonly Message[]): readonly Message[] {
  const [prompt, evidence, ...rest] = messages;
  if (prompt?.role !== 'user' || evidence?.role !== 'user') return messages;
  const lists: ContentPart[] = [];
  const others = evidence.parts.flatMap((part) => {
    const text = part.type === 'text' && part.note ? part.text : '';
    if (!text.startsWith(FILE_LIST) || !text.endsWith(ANSWER_REQUEST))
      return part;
    lists.push(note(text.slice(0, -ANSWER_REQUEST.length).trimEnd()));
    return note(ANSWER_REQUEST);
  });
  return [
    { ...prompt, parts: [...lists, ...prompt.parts] },
    { ...evidence, parts: others },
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
