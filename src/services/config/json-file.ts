import { type Stats, statSync } from 'node:fs';
import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { ZodType } from 'zod';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { decodeUserText } from '../../platform/user-text.ts';
import { readUserFile } from '../storage/user-files.ts';
import { childSchema, knownKeys, respell } from './schema-walk.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** A schema, or a way to choose one by the file's outermost keys. */
type Expected<T> = ZodType<T> | ((keys: string[]) => ZodType<T>);

export async function readJsonFile<T>(
  path: string,
  schema: Expected<T>,
): Promise<T> {
  return parseJson(await readSettingsText(path), path, schema);
}

export async function readSettingsText(path: string): Promise<string> {
  try {
    return await decodeUserText(readUserFile(path, checkSettingsFile).bytes);
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

function checkSettingsFile(file: string): Stats {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_FILE_BYTES) throw new Error('it is over 4 MiB');
  return stats;
}

/** The text of a settings file that is about to be changed; empty if it is absent. */
export async function settingsText(
  path: string,
  bytes: Uint8Array | undefined,
): Promise<string> {
  return bytes ? readSettingsText(path) : '';
}

/**
 * Reads JSON as people write it: comments, trailing commas and keys in any
 * letter case. An error names the file, line and key, and never a value, which
 * could be a secret.
 */
export function parseJson<T>(
  text: string,
  path: string,
  expected: Expected<T>,
): T {
  const fail: Fail = (offset, problem) => {
    const line = text.slice(0, offset).split(/\r\n?|\n/).length;
    throw new UsageError(`${path}:${line}: ${problem}`);
  };
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const tree = parseTree(text, errors, options);
  if (errors[0]) fail(errors[0].offset, syntaxProblem(errors[0], text));

  const schema =
    typeof expected === 'function' ? expected(keysOf(tree)) : expected;
  const parsed = schema.safeParse(tree ? toValue(tree, schema, fail) : {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const keys = (issue?.path ?? []) as (string | number)[];
  const where = keys.length > 0 ? `"${keys.join('.')}": ` : '';
  return fail(offsetOf(tree, keys), `${where}${issue?.message}`);
}

type Fail = (offset: number, problem: string) => never;

/** Also respells keys in the tree, so that errors can be found by their path. */
function toValue(node: Node, schema: ZodType | undefined, fail: Fail): unknown {
  if (node.type === 'array') {
    const item = childSchema(schema, 0);
    return node.children?.map((child) => toValue(child, item, fail));
  }
  if (node.type !== 'object') return respell(node.value, schema);

  const known = knownKeys(schema);
  const entries = new Map<string, unknown>();
  for (const property of node.children ?? []) {
    const [keyNode, valueNode] = property.children as [Node, Node];
    const key = known?.spell(keyNode.value) ?? (keyNode.value as string);
    if (known?.closed && !known.names.includes(key)) {
      fail(
        keyNode.offset,
        `unknown key "${key}". The keys here are: ${known.names.join(', ')}`,
      );
    }
    if (entries.has(key)) fail(keyNode.offset, `"${key}" is given twice`);
    Object.assign(keyNode, { value: key });
    if (valueNode.type === 'null' && known) continue;
    entries.set(key, toValue(valueNode, childSchema(schema, key), fail));
  }
  return Object.fromEntries(entries);
}

function keysOf(tree: Node | undefined): string[] {
  return (tree?.children ?? []).map(({ children }) =>
    String(children?.[0]?.value),
  );
}

function offsetOf(tree: Node | undefined, keys: (string | number)[]): number {
  const node = tree && findNodeAtLocation(tree, keys);
  if (node || keys.length === 0) return node?.offset ?? 0;
  return offsetOf(tree, keys.slice(0, -1));
}

function syntaxProblem(
  { error, offset, length }: ParseError,
  text: string,
): string {
  const code = printParseErrorCode(error);
  const words = code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  if (/Escape|Unicode/.test(code)) {
    return `not valid JSON: ${words}. Write each backslash as \\\\`;
  }
  if (/^['‘’“”]/.test(text.slice(offset, offset + length))) {
    return 'not valid JSON: use straight double quotes (")';
  }
  const found = text.slice(offset, offset + length);
  if (found.startsWith('```')) {
    return 'not valid JSON: remove the Markdown fence (```)';
  }
  if (/[\u00a0\u3000\u200b]/.test(found)) {
    return 'not valid JSON: type a plain space in place of the no-break, wide or zero-width one';
  }
  if (/^[，：｛｝［］]/.test(found)) {
    return `not valid JSON: type the full-width ${found[0]} in ASCII`;
  }
  if (code === 'InvalidSymbol') {
    return 'not valid JSON: expected a number, true, false, null or text in double quotes';
  }
  return `not valid JSON: ${words}`;
}
