import {
  CURSOR_MARKER,
  FAKE_CURSOR_END,
  FAKE_CURSOR_START,
} from '@earendil-works/pi-tui/dist/tui.js';
import { fit, lastOf } from '../text.ts';

export interface Size {
  columns: number;
  rows: number;
}

/** A piece of the transcript, which can be drawn at any width. */
export type ScreenBlock = (width: number, expanded: boolean) => string[];

/** All that can still change. */
export interface ScreenFrame {
  /** The end of the transcript: replies and calls under way. */
  live: ScreenBlock[];
  /** What stays at the bottom. One line may hold pi-tui's cursor marker. */
  controls: string[];
}

export interface Picture {
  lines: string[];
  caret?: { row: number; column: number };
}

/** Cuts lines to the screen, and finds where the real cursor belongs. */
export function toPicture(marked: string[], { columns, rows }: Size): Picture {
  let caret: Picture['caret'];
  const lines = lastOf(marked, rows).map((line, row) => {
    const [before = '', after] = line
      .replace(FAKE_CURSOR_START, '')
      .replace(FAKE_CURSOR_END, '')
      .split(CURSOR_MARKER);
    if (after !== undefined) caret = { row, column: Bun.stringWidth(before) };
    return fit((before + (after ?? '')).trimEnd(), columns);
  });
  return { lines, caret };
}

/** Draws a block again only when its width or its folding has changed. */
export function remembered(block: ScreenBlock): ScreenBlock {
  let last: { width: number; expanded: boolean; lines: string[] } | undefined;
  return (width, expanded) => {
    if (last?.width !== width || last.expanded !== expanded)
      last = { width, expanded, lines: block(width, expanded) };
    return last.lines;
  };
}
