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
    .turndown(tidy(html, baseUrl));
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
    .on('base[href]', {
      element(element) {
        base = absolute(element.getAttribute('href') ?? '');
      },
    })
    .on('a[href]', rewrite('href'))
    .on('img[src]', rewrite('src'))
    .transform(html);
}
