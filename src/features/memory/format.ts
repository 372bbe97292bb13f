import { fieldText, parseFrontMatter } from '../../platform/front-matter.ts';
import { checkSmallFile, decodeUserText } from '../../platform/user-text.ts';
import { readUserFile } from '../../services/storage/user-files.ts';
import {
  DEFAULT_IMPORTANCE,
  DEFAULT_TYPE,
  idOf,
  type Memory,
  type MemoryScope,
  type NewMemory,
} from './memory.ts';

const FORMAT = 1;

export function formatMemory({ type, importance, text }: NewMemory): string {
  const created = new Date().toISOString();
  return `---\nformat: ${FORMAT}\ntype: ${type}\nimportance: ${importance}\ncreated: ${created}\n---\n\n${text.trim()}\n`;
}

/** Every field is optional, since people write these files too. */
export async function readMemory(
  file: string,
  scope: MemoryScope,
): Promise<Memory> {
  const { bytes, stats } = readUserFile(file, checkSmallFile);
  const { fields, body } = parseFrontMatter(await decodeUserText(bytes));
  if (Number(fieldText(fields.format)) > FORMAT)
    throw new Error('a newer minicode wrote it');
  const draft = {
    scope,
    type: fieldText(fields.type).toLowerCase() || DEFAULT_TYPE,
    importance: parseImportance(
      fieldText(fields.importance) || `${DEFAULT_IMPORTANCE}`,
    ),
    text: body,
  };
  const created = Date.parse(fieldText(fields.created)) || stats.mtimeMs;
  return {
    id: idOf(draft),
    ...draft,
    created: new Date(created).toISOString(),
    file,
  };
}

export function parseImportance(text: string): number {
  const importance = Number(text.trim().replace(',', '.') || Number.NaN);
  if (importance >= 0 && importance <= 1) return importance;
  throw new Error('the importance must be a number from 0 to 1');
}
