import { visibleWidth } from '@earendil-works/pi-tui';
import type { CallItem } from '../../../protocol/transcript.ts';
import { drawDiff, drawTally, parsePatch } from './diff.ts';
import { drawFolded, drawHint, shorten } from './fold.ts';
import { clean, hang, wrap } from './text.ts';
import { drawChecklist, drawExitCode, type RenderStyle } from './view.ts';

const FOLDED_DIFF_ROWS = 20;
/** Each status has its own shape, so that it reads without colour. */
const MARKS = {
  waiting: ['○', 'dim'],
  running: ['●', 'accent'],
  done: ['✓', 'success'],
  failed: ['✗', 'error'],
  lost: ['–', 'warning'],
} as const;

export function drawCall(
  call: CallItem,
  width: number,
  expanded: boolean,
  look: RenderStyle,
): string[] {
  const { theme } = look;
  const [mark, colour] = MARKS[call.status];
  const body = drawBody(call, width - 4, expanded, look);
  return hang(theme[colour](mark), [
    ...drawHeading(call, width - 2, expanded, look),
    ...body.map((line) => `${theme.dim('│')} ${line}`),
  ]);
}

function drawHeading(
  call: CallItem,
  width: number,
  expanded: boolean,
  { theme }: RenderStyle,
): string[] {
  const name = theme.bold(clean(call.name).replaceAll('\n', ' '));
  const title = clean(call.title);
  const tally =
    call.view?.kind === 'diff'
      ? ` ${drawTally(parsePatch(call.view.patch), theme)}`
      : '';
  const room = width - visibleWidth(name + tally) - 1;
  const shown = expanded ? title : shorten(title.replaceAll('\n', ' ↵ '), room);
  return wrap(`${name} ${shown}${tally}`.trimEnd(), width);
}

function drawBody(
  { view, status, output }: CallItem,
  width: number,
  expanded: boolean,
  look: RenderStyle,
): string[] {
  const fold = (text: string, keep: 'first' | 'last'): string[] =>
    drawFolded(text, expanded ? 'all' : keep, width, look);
  if (status === 'lost') return fold(look.t('Stopped with no result'), 'first');
  if (view?.kind === 'terminal') {
    // A command's verdict is at its end.
    return [
      ...fold(view.output || (view.exitCode ? '' : output), 'last'),
      ...drawExitCode(view.exitCode, width, look),
    ];
  }
  if (!view || status === 'failed') return fold(output, 'first');
  if (view.kind === 'diff') return drawEdit(view.patch, width, expanded, look);
  if (view.kind === 'checklist') {
    return drawChecklist(view.items, width, look.theme);
  }
  return fold(view.text, status === 'running' ? 'last' : 'first');
}

function drawEdit(
  patch: string,
  width: number,
  expanded: boolean,
  look: RenderStyle,
): string[] {
  const lines = parsePatch(patch);
  if (expanded) return drawDiff(lines, width, look.theme);
  const first = lines.slice(0, FOLDED_DIFF_ROWS);
  const rows = drawDiff(first, width, look.theme);
  const hidden = rows.length + lines.length - first.length - FOLDED_DIFF_ROWS;
  if (hidden <= 0) return rows;
  return [...rows.slice(0, FOLDED_DIFF_ROWS), ...drawHint(hidden, width, look)];
}
