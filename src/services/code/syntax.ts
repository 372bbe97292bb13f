import { basename } from 'node:path';
import type { Node } from 'web-tree-sitter';
import { head } from '../../platform/clip.ts';
import { indentationErrors } from './indentation.ts';
import {
  type Grammar,
  type Language,
  languageNamed,
  languageOf,
  MAX_SOURCE_BYTES,
} from './languages.ts';
import { commonEnds, lineEnd, lineNumberAt, lineStart } from './strings.ts';

/** A stretch of text that does not parse. */
export interface ParseError {
  start: number;
  end: number;
  message: string;
}

const MAX_ERRORS = 1000;
/** The JSON files whose readers take comments and trailing commas. */
const LENIENT_JSON =
  /\.jsonc$|[tj]sconfig[^\\/]*$|[\\/]\.(vscode|devcontainer|minicode)[\\/]|(eslintrc|devcontainer|deno|appsettings[\w.]*)\.json$/i;

/** Describes the first syntax error that `after` has and `before` had not. */
export async function newSyntaxError(
  path: string,
  before: string,
  after: string,
): Promise<string | undefined> {
  const language = languageOf(path) ?? languageByShebang(after);
  if (!language || Math.max(before.length, after.length) > MAX_SOURCE_BYTES)
    return;
  if (!after.trim()) return;
  const errors = await parseErrorsIn(after, language, path);
  if (errors.length === 0) return;
  const old = before.trim() ? await parseErrorsIn(before, language, path) : [];
  const error =
    old.length > 0 ? firstNew(errors, after, old, before) : errors[0];
  if (!error) return;
  const at = Math.min(error.start, after.trimEnd().length);
  const line = head(lineAt(after, at), 200);
  return `Syntax error in ${basename(path)}, line ${lineNumberAt(after, at)}: ${error.message}\n${line}`;
}

/** Recovery from an old error may end elsewhere now, so only changed lines count. */
function firstNew(
  errors: ParseError[],
  after: string,
  old: ParseError[],
  before: string,
): ParseError | undefined {
  const [same, tail] = commonEnds(before, after);
  const from = lineStart(after, same);
  const to = lineEnd(after, after.length - tail);
  const known = new Set(old.map(({ start }) => lineAt(before, start).trim()));
  const oldMessages = new Set(old.map(({ message }) => message));
  return errors.find(
    ({ start, end, message }) =>
      start <= to &&
      end >= from &&
      !known.has(lineAt(after, start).trim()) &&
      (errors.length > old.length || !oldMessages.has(message)),
  );
}

function lineAt(text: string, index: number): string {
  return text.slice(lineStart(text, index), lineEnd(text, index));
}

function languageByShebang(text: string): Language | undefined {
  const [, program = ''] =
    /^#!\S*\/(?:env +)?(bash|sh|python|node)[\d.]*\s/.exec(text) ?? [];
  return languageNamed(program);
}

function parseErrorsIn(
  text: string,
  language: Language,
  path: string,
): Promise<ParseError[]> {
  if (language === 'json') return jsonErrors(text, LENIENT_JSON.test(path));
  if (language === 'yaml') return yamlErrors(text);
  if (language === 'shell') return shellErrors(text);
  return treeErrors(text, language);
}

async function jsonErrors(
  text: string,
  lenient: boolean,
): Promise<ParseError[]> {
  const { visit, printParseErrorCode } = await import('jsonc-parser');
  const errors: ParseError[] = [];
  const onError = (code: number, start: number, length: number): void => {
    const name = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
    errors.push({ start, end: start + length, message: name.toLowerCase() });
  };
  const options = { disallowComments: !lenient, allowTrailingComma: lenient };
  visit(text, { onError }, options);
  return errors;
}

async function yamlErrors(text: string): Promise<ParseError[]> {
  const { parseAllDocuments } = await import('yaml');
  // Checking keys for twins takes quadratic time.
  const options = { prettyErrors: false, uniqueKeys: false };
  return parseAllDocuments(text, options)
    .flatMap(({ errors }) => errors)
    .map(({ pos: [start, end], message }) => ({ start, end, message }));
}

async function shellErrors(text: string): Promise<ParseError[]> {
  const { parse } = await import('unbash');
  const { errors = [] } = parse(text);
  return errors.map(({ pos, message }) => ({ start: pos, end: pos, message }));
}

async function treeErrors(
  text: string,
  grammar: Grammar,
): Promise<ParseError[]> {
  const { withTree } = await import('./parser.ts');
  const errors = await withTree(grammar, text, (root) => {
    if (root.hasError) return [...errorsUnder(root).take(MAX_ERRORS)];
    return grammar === 'python' ? indentationErrors(root, text) : [];
  });
  return errors ?? [];
}

/** The innermost errors, since an outer one may span the whole file. */
function* errorsUnder(root: Node): Generator<ParseError> {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const inner = node.children.filter((one) => one.hasError || one.isMissing);
    stack.push(...inner.slice(0, MAX_ERRORS).reverse());
    if (inner.length > 0) continue;
    const culprit = node.isError ? strayIn(node) : node;
    yield {
      start: culprit.startIndex,
      end: node.endIndex,
      message: node.isMissing
        ? `"${node.type}" is missing`
        : 'this does not parse',
    };
  }
}

/** An error may begin with whole statements that are sound. */
function strayIn(error: Node): Node {
  const isWhole = /comment|statement|definition|declaration|_item$/;
  return error.children.find(({ type }) => !isWhole.test(type)) ?? error;
}
