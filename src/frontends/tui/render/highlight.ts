import { ENTITIES } from '../../../protocol/entities.ts';
import { plain, type Style, type Theme } from './theme.ts';

/** What we use of highlight.js, whose own types would bring in the DOM's. */
interface Library {
  getLanguage(name: string): unknown;
  registerLanguage(name: string, grammar: unknown): void;
  highlight(code: string, options: { language: string }): { value: string };
}

/** By the names that fences use, the grammar's own first. Each loads on use. */
const GRAMMARS: Record<string, () => unknown> = {
  'bash sh shell zsh': () => require('highlight.js/lib/languages/bash'),
  'c h': () => require('highlight.js/lib/languages/c'),
  'cpp c++ cc hpp': () => require('highlight.js/lib/languages/cpp'),
  'csharp cs c#': () => require('highlight.js/lib/languages/csharp'),
  css: () => require('highlight.js/lib/languages/css'),
  diff: () => require('highlight.js/lib/languages/diff'),
  'dockerfile docker': () => require('highlight.js/lib/languages/dockerfile'),
  'go golang': () => require('highlight.js/lib/languages/go'),
  'ini toml': () => require('highlight.js/lib/languages/ini'),
  java: () => require('highlight.js/lib/languages/java'),
  'javascript js jsx mjs cjs': () =>
    require('highlight.js/lib/languages/javascript'),
  'json jsonc': () => require('highlight.js/lib/languages/json'),
  'kotlin kt': () => require('highlight.js/lib/languages/kotlin'),
  lua: () => require('highlight.js/lib/languages/lua'),
  'makefile make': () => require('highlight.js/lib/languages/makefile'),
  php: () => require('highlight.js/lib/languages/php'),
  'powershell ps1 pwsh': () => require('highlight.js/lib/languages/powershell'),
  'python py': () => require('highlight.js/lib/languages/python'),
  'ruby rb': () => require('highlight.js/lib/languages/ruby'),
  'rust rs': () => require('highlight.js/lib/languages/rust'),
  sql: () => require('highlight.js/lib/languages/sql'),
  swift: () => require('highlight.js/lib/languages/swift'),
  'typescript ts tsx': () => require('highlight.js/lib/languages/typescript'),
  'xml html svg vue': () => require('highlight.js/lib/languages/xml'),
  'yaml yml': () => require('highlight.js/lib/languages/yaml'),
};

const MARKUP = /<span class="(?:hljs-)?([\w-]+)[^>]*>|<\/span>|[^<]+/g;

/** The lines of `code`, coloured if the fence names a known language. */
export function highlight(code: string, fence: string, theme: Theme): string[] {
  const [name = ''] = fence.toLowerCase().split(/[\s:,]/);
  const [names, grammar] =
    Object.entries(GRAMMARS).find(([key]) => key.split(' ').includes(name)) ??
    [];
  if (!names || !grammar) return code.split('\n');
  const [language = ''] = names.split(' ');
  const library: Library = require('highlight.js/lib/core');
  if (!library.getLanguage(language)) {
    library.registerLanguage(language, grammar());
  }
  return paint(library.highlight(code, { language }).value, theme).split('\n');
}

/** Turns the library's nested spans into styles that end with each line. */
function paint(html: string, theme: Theme): string {
  const styles = scopeStyles(theme);
  const open: Style[] = [];
  return html.replace(MARKUP, (token, scope?: string) => {
    const style = open.at(-1) ?? plain;
    if (scope) open.push(styles[scope] ?? style);
    else if (token === '</span>') open.pop();
    else {
      return token
        .replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity)
        .replace(/.+/g, style);
    }
    return '';
  });
}

function scopeStyles(theme: Theme): Record<string, Style> {
  const { keyword, accent, success, warning, error, dim } = theme;
  return {
    keyword,
    name: keyword,
    title: accent,
    section: accent,
    attr: accent,
    attribute: accent,
    built_in: accent,
    type: accent,
    string: success,
    regexp: success,
    addition: success,
    deletion: error,
    number: warning,
    literal: warning,
    variable: warning,
    comment: dim,
    meta: dim,
    subst: plain,
  };
}
