import {
  truncateToWidth,
  wrapTextWithAnsi,
} from '@earendil-works/pi-tui/dist/utils.js';
import { spellOut } from '../../protocol/words.ts';

/** What a terminal would act on, or show as nothing or as a plain space. */
const UNSEEN =
  /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out control and invisible characters, so that nothing can hide. */
export function reveal(text: string): string {
  return spellOut(text, UNSEEN);
}

export function oneLine(text: string): string {
  return reveal(text.replace(/\s+/g, ' ').trim());
}

export function wrap(text: string, width: number): string[] {
  return wrapTextWithAnsi(text.replaceAll('\t', '    '), Math.max(2, width));
}

export function fit(line: string, width: number): string {
  return Bun.stringWidth(line) <= width
    ? line
    : truncateToWidth(line, width, '…');
}

export function lastOf<T>(list: readonly T[], count: number): T[] {
  return list.slice(Math.max(0, list.length - count));
}
