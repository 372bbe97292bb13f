import type { ReasoningPart } from '../../../protocol/message.ts';

export const THINK_TAGS = ['<think>', '<mm:think>'];

/**
 * Splits off reasoning that a server left at the start of the text. Its
 * `replay` keeps what stood before and after, so it can go back as it came.
 */
export function splitThinking(
  text: string,
  mayLackOpening: boolean,
): { reasoning: ReasoningPart; answer: string } | undefined {
  const [before = '', name] = /^\s*<((?:mm:)?think)>/.exec(text) ?? [];
  if (!name && !mayLackOpening) return undefined;
  const closing = name
    ? new RegExp(`</${name}>\\s*`).exec(text)
    : loneClosingTag(text);
  if (!name && !closing) return undefined;
  const end = closing?.index ?? text.length;
  const after = closing?.[0] ?? '';
  return {
    reasoning: {
      type: 'reasoning',
      text: text.slice(before.length, end),
      replay: { before, after },
    },
    answer: text.slice(end + after.length),
  };
}

/** Some templates write the opening tag themselves, into the prompt. */
function loneClosingTag(text: string): RegExpExecArray | null {
  const tag = /<\/(?:mm:)?think>\s*/.exec(text);
  if (!tag) return null;
  const prefix = text.slice(0, tag.index);
  const inCode = prefix.split('`').length % 2 === 0;
  const inSentence = prefix.endsWith(' ') && !tag[0].includes('\n');
  const inCall = /<(parameter|arg_value)|"arguments"/.test(prefix);
  const paired = THINK_TAGS.some((opening) => prefix.includes(opening));
  return inCode || inSentence || inCall || paired ? null : tag;
}
