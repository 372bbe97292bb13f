import {
  applyEdits,
  createScanner,
  modify,
  type Node,
  parseTree,
} from 'jsonc-parser';
import { messageOf, UsageError } from '../../platform/errors.ts';
import type { Folders } from '../../platform/folders.ts';
import { requireDataFolder } from '../../platform/stored-folder.ts';
import { updateUserFile } from '../storage/user-edits.ts';
import { userPath } from '../storage/user-files.ts';
import { parseJson, settingsText } from './json-file.ts';
import { settingsSchema } from './schema.ts';
import { childSchema, knownKeys } from './schema-walk.ts';

/** Sets one key. Without a value, removes it. */
export interface SettingChange {
  path: string[];
  value?: unknown;
}

/**
 * Changes the data folder's config.json all at once or not at all, and keeps
 * its comments and other keys. Resolves to the file's path.
 */
export async function saveSettings(
  folders: Folders,
  changes: readonly SettingChange[],
): Promise<string> {
  requireDataFolder(folders);
  const path = userPath(folders.dataDir, 'config');
  try {
    await updateUserFile(path, async (before) => {
      const text = editSettings(await settingsText(path, before), changes);
      parseJson(text, path, settingsSchema);
      return text;
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`Cannot write ${path}: ${messageOf(error)}`);
  }
  return path;
}

export function editSettings(
  text: string,
  changes: readonly SettingChange[],
): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const lead = text.trim() ? `${text}${eol}` : '';
  const start = parseTree(text) ? text : `${lead}{}${eol}`;
  return changes.reduce((sofar, change) => edit(sofar, change, eol), start);
}

function edit(
  text: string,
  { path, value }: SettingChange,
  eol: string,
): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol };
  const spelled: string[] = [];
  let node = parseTree(text);
  let schema: Parameters<typeof knownKeys>[0] = settingsSchema;
  for (const key of path) {
    if (node?.type === 'null' && value !== undefined) {
      const filled = applyEdits(text, modify(text, spelled, {}, {}));
      return edit(filled, { path, value }, eol);
    }
    // The file may spell a key in its own way, such as `base_url`.
    const known = knownKeys(schema);
    const property = node?.children?.find(({ children }) => {
      const given = String(children?.[0]?.value);
      return (known?.spell(given) ?? given) === key;
    });
    spelled.push(property?.children?.[0]?.value ?? key);
    node = property?.children?.[1];
    schema = childSchema(schema, key);
  }
  if (value === undefined)
    return node?.parent ? remove(text, node.parent) : text;
  return applyEdits(text, modify(text, spelled, value, { formattingOptions }));
}

/** The library's own removal takes the neighbouring comments with it. */
function remove(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma =
    commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  const blank = /(\r?\n)?[ \t]*$/.exec(text.slice(0, property.offset))?.[0];
  const after = text.slice(property.offset + property.length);
  const lead = /^,?[ \t]*\r?\n/.test(after) ? (blank?.length ?? 0) : 0;
  return applyEdits(text, [
    {
      offset: property.offset - lead,
      length: property.length + lead,
      content: '',
    },
    ...(comma ? [{ offset: comma, length: 1, content: '' }] : []),
  ]);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return text[offset] === ',' ? offset : undefined;
}
