import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { oneLine } from '../../../platform/clip.ts';
import type { Message } from '../../../protocol/message.ts';
import { itemsOf } from '../../../protocol/transcript.ts';
import { toHtml } from './html.ts';
import { toMarkdown } from './markdown.ts';

export const EXPORT_FORMATS = ['md', 'html'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export function formatOfFile(path: string): ExportFormat {
  return /\.html?$/i.test(path) ? 'html' : 'md';
}

export function renderSession(
  format: ExportFormat,
  title: string | undefined,
  messages: Iterable<Message>,
): string {
  const render = format === 'html' ? toHtml : toMarkdown;
  return render(oneLine(title || 'minicode session'), itemsOf(messages));
}

/** Fails rather than replace a file. */
export function writeNewFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: 'wx' });
}
