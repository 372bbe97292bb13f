import { printable } from '../../../platform/clip.ts';
import type { ImagePart } from '../../../protocol/message.ts';
import type { CallItem, Item } from '../../../protocol/transcript.ts';
import { callBody, callRemark } from './calls.ts';
import { STYLE } from './style.ts';

/** A second guard: the markup itself has no script and no remote resource. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const LINE_CLASSES: Readonly<Record<string, string>> = {
  '+': 'added',
  '-': 'removed',
  '@': 'hunk',
};

export function toHtml(title: string, items: readonly Item[]): string {
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${literal(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header><p>minicode session</p><h1>${literal(title)}</h1></header>
<main>
${items.map(block).join('\n')}
</main>
</body>
</html>
`;
}

function block(item: Item): string {
  switch (item.kind) {
    case 'user':
      return `<section class="user">${literal(item.text)}${images(item.images)}</section>`;
    case 'text':
      return `<section>${markdown(item.text)}</section>`;
    case 'reasoning':
      return `<details class="aside"><summary>Reasoning</summary>${markdown(item.text)}</details>`;
    case 'notice':
      return `<p class="aside">${literal(item.text)}</p>`;
    case 'call':
      return call(item);
  }
}

function call(item: CallItem): string {
  const { text, isDiff } = callBody(item);
  const summary = `<small>#${item.number}</small> <b>${literal(item.name)}</b> <em>${callRemark(item)}</em> ${literal(item.title)}`;
  const body = isDiff ? diff(text) : literal(text);
  return `<details class="call"${isDiff ? ' open' : ''}><summary>${summary}</summary><pre>${body}</pre>${images(item.images)}</details>`;
}

function diff(patch: string): string {
  const FILE_HEADERS = 2;
  return patch
    .split('\n')
    .slice(FILE_HEADERS)
    .map(
      (line) =>
        `<span class="line ${LINE_CLASSES[line.charAt(0)] ?? ''}">${literal(line)}\n</span>`,
    )
    .join('');
}

function images(parts: readonly ImagePart[]): string {
  return parts
    .map(
      ({ mediaType, data }) =>
        `<img alt="image" src="${Bun.escapeHTML(`data:${mediaType};base64,${data}`)}">`,
    )
    .join('');
}

/** Raw HTML stays text, an image becomes a link, and only web links work. */
function markdown(text: string): string {
  const html = Bun.markdown.html(text, {
    noHtmlBlocks: true,
    noHtmlSpans: true,
  });
  return html
    .replace(
      /<img src="([^"]*)" alt="([^"]*)"[^>]*>/g,
      '<a href="$1">[image] $2</a>',
    )
    .replace(/<a href="(?!https?:\/\/|mailto:)[^"]*"/gi, '<a');
}

function literal(text: string): string {
  return Bun.escapeHTML(printable(text));
}
