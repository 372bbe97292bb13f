import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { oneLine } from '../../../platform/clip.ts';
import { codeOf } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import { requireFolder } from '../../../platform/stored-folder.ts';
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

/** Fails rather than replace a file. Makes folders only in the project. */
export function writeNewFile(path: string, text: string, cwd: string): void {
  requireFolder(isInside(cwd, path) ? cwd : dirname(path));
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') rmSync(path, { force: true });
    throw error;
  }
}
