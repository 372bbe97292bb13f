import { MAX_PAGE_MB } from '../body.ts';
import type { Format } from '../inputs.ts';
import { renderHtml } from '../render.ts';
import type { Playwright } from './launch.ts';

const CONTROL =
  /^\s*- '?((button|textbox|searchbox|checkbox|radio|combobox|spinbutton|switch)\b.*)/gm;

export async function readPage(
  page: Playwright.Page,
  format: Format,
): Promise<string> {
  const url = page.url();
  if (!/^https?:/.test(url)) throw new Error('No page is open. Give a url.');
  const html = await page.content();
  if (Buffer.byteLength(html) > MAX_PAGE_MB * 2 ** 20) {
    throw new Error(`The page is larger than the limit of ${MAX_PAGE_MB} MB.`);
  }
  const root = page.locator(':root');
  const content =
    format === 'text' ? await root.innerText() : renderHtml(html, format, url);
  // Markdown has no forms, and the model must know what it can click or fill.
  const controls = [...(await root.ariaSnapshot()).matchAll(CONTROL)]
    .map(([, control]) => `\n- ${control}`)
    .join('');
  return `${url}\n\n${content}${controls && `\n\nControls:${controls}`}`;
}
