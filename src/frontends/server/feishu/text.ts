import type { Translate } from '../../../protocol/language.ts';
import type { Answer, Request } from '../../../protocol/request.ts';
import { viewText } from '../../../protocol/view.ts';

/** Even at 7 bytes each, as twice-encoded JSON, this is far below 150 KB. */
const MAX_PART = 4000;
const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Feishu reads `<at>`, a few style tags and `[label](url)` even in plain text,
 * and has no escape for them. An invisible character breaks them up.
 */
export function inert(text: string): string {
  return text.replace(
    /<(?=\/?(?:at|[abius])\b)|\](?=\([a-z][\w+.-]*:)/gi,
    `$&${ZERO_WIDTH_SPACE}`,
  );
}

/** Cuts after a line where one is near, and otherwise between characters. */
export function split(text: string, limit = MAX_PART): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > limit) {
    const length = partLength(text.slice(start, start + limit + 2), limit);
    parts.push(text.slice(start, start + length));
    start += length;
  }
  return [...parts, text.slice(start)];
}

function partLength(text: string, limit: number): number {
  const line = text.lastIndexOf('\n', limit - 1) + 1;
  if (line > limit / 2) return line;
  const character = new Intl.Segmenter().segment(text).containing(limit);
  // One character may be longer than a whole part.
  return (
    character?.index ||
    (text.slice(0, limit).isWellFormed() ? limit : limit - 1)
  );
}

export function questionText(request: Request, t: Translate): string {
  const choices = request.choices.map(({ label, detail, takesText }, at) =>
    [
      `${at + 1}. ${t(label)}`,
      detail && `(${detail})`,
      takesText && t('(add your words after the number)'),
    ]
      .filter(Boolean)
      .join(' '),
  );
  return [
    t(request.title),
    request.view && viewText(request.view),
    request.detail && t(request.detail),
    choices.join('\n'),
    t('Reply with a number, or /stop.'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** "1 more thing" is no yes: only a choice that takes words may have them. */
export function answerIn(
  text: string,
  { choices }: Request,
): Answer | undefined {
  const [, number = '', words] =
    /^([\d０-９]+)[.。]?(?:[\s,，:：]+(.*))?$/s.exec(text) ?? [];
  const choice = choices[Number(number.normalize('NFKC')) - 1];
  if (!choice || (words && !choice.takesText)) return undefined;
  return { choice: choice.id, text: words };
}
