import { oneLine } from '../../../platform/clip.ts';
import type { CallItem, Item } from '../../../protocol/transcript.ts';
import { codeBlock } from '../../../protocol/words.ts';
import { callBody, callRemark } from './calls.ts';

export function toMarkdown(title: string, items: readonly Item[]): string {
  const blocks = [`# ${literal(title)}`];
  let speaker = '';
  for (const item of items) {
    const next = item.kind === 'user' ? 'User' : 'Assistant';
    if (next !== speaker) blocks.push(`## ${next}`);
    speaker = next;
    blocks.push(block(item));
  }
  return `${blocks.join('\n\n')}\n`;
}

function block(item: Item): string {
  switch (item.kind) {
    case 'user':
      return [contained(item.text), ...item.images.map(() => '*(image)*')].join(
        '\n\n',
      );
    case 'text':
      return contained(item.text);
    case 'call':
      return call(item);
    default:
      return quoted(item.text);
  }
}

function call(item: CallItem): string {
  const { text, isDiff } = callBody(item);
  const remark = callRemark(item);
  const heading = [
    `**#${item.number} ${literal(item.name)}**`,
    literal(item.title),
    remark && `*(${remark})*`,
  ];
  return `${heading.filter(Boolean).join(' ')}\n\n${codeBlock(text, isDiff ? 'diff' : '')}`;
}

/** Text that leaves a fence open, or holds HTML, would spoil what follows it. */
function contained(text: string): string {
  const probe = `${text}\n\n# end`;
  const html = Bun.markdown.html(probe);
  const plain = Bun.markdown.html(probe, {
    noHtmlBlocks: true,
    noHtmlSpans: true,
  });
  return html === plain && html.endsWith('<h1>end</h1>\n')
    ? text
    : codeBlock(text, '');
}

function quoted(text: string): string {
  return contained(text.trim()).replace(/^/gm, '> ');
}

function literal(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>&~#]/g, '\\$&');
}
