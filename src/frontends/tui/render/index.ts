import { tail } from '../../../platform/clip.ts';
import type { Translate } from '../../../protocol/language.ts';
import type {
  Item,
  NoticeItem,
  UserItem,
} from '../../../protocol/transcript.ts';
import type { View } from '../../../protocol/view.ts';
import { drawCall } from './call.ts';
import { ReplyPainter } from './markdown.ts';
import { clean, fit, hang, wrap } from './text.ts';
import type { Theme } from './theme.ts';
import { drawView, type RenderStyle } from './view.ts';

const THOUGHT_ROWS = 3;
const LONGEST_PROMPT_LINES = 30;
const PASTE_END_LINES = 5;
const NOTICE_MARKS = { info: '·', warning: '!', error: '✗' };

interface ItemState {
  expanded?: boolean;
  /** It is still being written. */
  live?: boolean;
}

/** No line is wider than `width`, or holds an escape code but the theme's. */
interface Renderer {
  /** Starts with a blank line. */
  item(item: Item, width: number, state: ItemState): string[];
  /** In full, with control and direction characters spelled out. */
  view(view: View, width: number): string[];
}

export function createRenderer(theme: Theme, t: Translate): Renderer {
  const look = { theme, t };
  const replies = new ReplyPainter(theme);

  function draw(item: Item, width: number, state: ItemState): string[] {
    const { expanded = false, live = false } = state;
    switch (item.kind) {
      case 'user':
        return drawPrompt(item, width, expanded, look);
      case 'text':
        return hang('•', replies.draw(item.text, Math.max(width - 2, 2), live));
      case 'reasoning':
        return drawThought(item.text, width, state, look);
      case 'call':
        return drawCall(item, width, expanded, look);
      case 'notice':
        return drawNotice(item, width, look);
    }
  }

  return {
    item(item, width, state): string[] {
      const lines = ['', ...draw(item, width, state)];
      // A reply is fitted piece by piece, and not again with each frame.
      return item.kind === 'text' && width >= 4 ? lines : fit(lines, width);
    },
    view: (view, width) => fit(drawView(view, width, look), width),
  };
}

function drawPrompt(
  { text, images }: UserItem,
  width: number,
  expanded: boolean,
  { theme, t }: RenderStyle,
): string[] {
  const labels = images.map((_, at) => t(`[Image ${at + 1}]`));
  const lines = clean(text).trimEnd().split('\n');
  const hidden = lines.length - 2 * PASTE_END_LINES;
  // A paste is folded in its middle, since the request is at one of its ends.
  if (!expanded && lines.length > LONGEST_PROMPT_LINES) {
    const more = `… ${t(`+${hidden} lines`)} · ${t('Ctrl+O to expand')}`;
    lines.splice(PASTE_END_LINES, hidden, more);
  }
  const body = [lines.join('\n'), ...labels].filter(Boolean).join('\n');
  return wrap(body, width - 2).map(
    (line) => `${theme.accent('▌')} ${theme.bold(line)}`,
  );
}

function drawThought(
  text: string,
  width: number,
  { expanded, live }: ItemState,
  { theme, t }: RenderStyle,
): string[] {
  const rows = (part: string): string[] => wrap(clean(part).trim(), width - 2);
  let lines: string[];
  if (expanded) lines = rows(text);
  else if (live) {
    // Cut at a paragraph where there is one, so that rows do not shift.
    const start = text.trimEnd().lastIndexOf('\n') + 1;
    const latest = rows(tail(text.slice(start), 4000)).slice(-THOUGHT_ROWS);
    lines = [t('Thinking…'), ...latest];
  } else lines = rows(`${t('Thought')} · ${t('Ctrl+O to expand')}`);
  return hang(
    theme.dim('∴'),
    lines.map((line) => theme.dim(theme.italic(line))),
  );
}

function drawNotice(
  { level, text }: NoticeItem,
  width: number,
  { theme, t }: RenderStyle,
): string[] {
  const lines = wrap(clean(t(text)).trimEnd(), width - 2);
  const mark = NOTICE_MARKS[level];
  if (level === 'info') return hang(theme.dim(mark), lines);
  return hang(theme[level](mark), lines.map(theme[level]));
}
