import { basename, dirname, extname } from 'node:path';

/** Each language that can be parsed, with its extensions and other names. */
const NAMES = {
  python: 'py pyi pyw python3',
  javascript: 'js mjs cjs jsx node',
  typescript: 'ts mts cts',
  tsx: '',
  go: 'golang',
  rust: 'rs',
  java: '',
  cpp: 'c h cc cxx c++ hh hpp hxx',
  'c-sharp': 'cs csharp c#',
  json: 'jsonc',
  yaml: 'yml',
  shell: 'sh bash',
} as const;

export type Language = keyof typeof NAMES;
/** The languages that tree-sitter parses. The others have parsers of their own. */
export type Grammar = Exclude<Language, 'json' | 'yaml' | 'shell'>;

/** Larger files are data or bundles, and parsing them would hold up the work. */
export const MAX_SOURCE_BYTES = 2_000_000;

const LANGUAGES = Object.keys(NAMES) as Language[];
export const GRAMMARS = LANGUAGES.filter(isGrammar);

export function isGrammar(language: Language | undefined): language is Grammar {
  return !!language && !['json', 'yaml', 'shell'].includes(language);
}

/** By an extension, or by the name on a Markdown fence. */
export function languageNamed(given: string): Language | undefined {
  const name = given.toLowerCase();
  return LANGUAGES.find(
    (one) => name && [one, ...NAMES[one].split(' ')].includes(name),
  );
}

/** The extensions, without the dot, of the files that tree-sitter parses. */
export function grammarExtensions(): string[] {
  return GRAMMARS.flatMap((one) => [one, ...NAMES[one].split(' ')]).filter(
    (name) => /^[a-z+]{1,4}$/.test(name) && !/^(node|rust)$/.test(name),
  );
}

export function languageOf(path: string): Language | undefined {
  return languageNamed(extname(path).slice(1));
}

/** Whether a path is that of a test, by the usual conventions. */
export function isTestFile(path: string): boolean {
  return (
    /(^|[\\/._-])(tests?|specs?|conftest|__tests__)([\\/._-]|$)/i.test(path) ||
    /[a-z\d](Tests?|Spec)\.\w+$/.test(path)
  );
}

/** The word that a file which imports this one is sure to contain. */
export function moduleNameOf(path: string): string {
  const [stem = ''] = basename(path).split('.');
  const name = /^(index|__init__|mod|lib)$/.test(stem)
    ? basename(dirname(path))
    : stem;
  return name
    .split(/[^\p{L}\p{N}_$]+/u)
    .reduce((longest, word) => (word.length > longest.length ? word : longest));
}
