import TurndownService from 'turndown';

/** Links and images are made absolute against `baseUrl`, if there is one. */
export function htmlToMarkdown(html: string, baseUrl?: string): string {
  // The plugin has no types.
  const { gfm }: { gfm: TurndownService.Plugin } =
    require('@joplin/turndown-plugin-gfm');
  return new TurndownService({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    bulletListMarker: '-',
  })
    .use(gfm)
    .addRule('layout', layoutTables())
    .turndown(tidy(html, baseUrl));
}

/** The words alone, a paragraph for each block. */
export function htmlToText(html: string): string {
  const service = new TurndownService().addRule('plain', {
    filter: () => true,
    replacement(content, node) {
      if (node.nodeName === 'BR') return '\n';
      return 'isBlock' in node && node.isBlock ? paragraph(content) : content;
    },
  });
  service.escape = (text) => text;
  return service.turndown(tidy(html));
}

function paragraph(content: string): string {
  return `\n\n${content}\n\n`;
}

/** A table whose cells hold blocks has no Markdown, and would stay HTML. */
function layoutTables(): TurndownService.Rule {
  const blocks = 'table, ul, ol, pre, hr, blockquote, h1, h2, h3, h4, h5, h6';
  const known = new Map<unknown, boolean>();
  return {
    filter(node) {
      const table =
        /^T(ABLE|R|D|H)$/.test(node.nodeName) && node.closest('table');
      if (!table) return false;
      if (!known.has(table))
        known.set(table, Boolean(table.querySelector(blocks)));
      return known.get(table) === true;
    },
    replacement: paragraph,
  };
}

function tidy(html: string, baseUrl?: string): string {
  let base = baseUrl;
  const absolute = (address: string): string =>
    URL.parse(address, base)?.href ?? address;
  const rewrite = (
    name: string,
  ): HTMLRewriterTypes.HTMLRewriterElementContentHandlers => ({
    element(element) {
      const address = element.getAttribute(name) ?? '';
      // Inline data is long, and says nothing to a model.
      if (/^\s*(data|javascript):/i.test(address))
        element.setAttribute(name, '#');
      // The attribute is still escaped, and resolving leaves `&amp;` as it is.
      else element.setAttribute(name, absolute(address));
    },
  });
  return new HTMLRewriter()
    .on('script, style, template, svg', {
      element: (element) => void element.remove(),
    })
    .on('title', {
      // It is no block, and would run into the page's first word.
      element: (element) => void element.after('<p></p>', { html: true }),
    })
    .on('base[href]', {
      element(element) {
        base = absolute(element.getAttribute('href') ?? '');
      },
    })
    .on('a[href]', rewrite('href'))
    .on('img[src]', rewrite('src'))
    .transform(html);
}
