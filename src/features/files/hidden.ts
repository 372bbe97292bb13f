import { MASKED } from '../../services/secrets/redact.ts';
import type { EditArguments } from './inputs.ts';
import type { Target } from './target.ts';

/**
 * The model copies a masked secret as the placeholder that it saw. This puts
 * the values back, so that a line which holds one can be edited.
 */
export async function unmask(
  edit: EditArguments,
  text: string,
  target: Target,
): Promise<EditArguments> {
  const oldParts = edit.old_string.split(MASKED);
  const newParts = edit.new_string.split(MASKED);
  if (oldParts.length + newParts.length === 2) return edit;
  // A file may also hold the placeholder itself, such as a saved log.
  if (oldParts.length > 1 && text.includes(edit.old_string)) return edit;

  const values = new Set(await target.hiddenIn(text));
  const anyValue = `(?:${[...values].map(RegExp.escape).join('|') || '(?!)'})`;
  const pattern = new RegExp(oldParts.map(RegExp.escape).join(anyValue), 'g');
  const found = new Set(text.match(pattern));
  const [old_string] = found;
  if (old_string === undefined || found.size > 1) {
    throw new Error(
      `${MASKED} stands for a value that you cannot see, and old_string does not fit exactly one. Copy its lines as Read shows them, or edit other text.`,
    );
  }
  const kept = await target.hiddenIn(old_string);
  // With no placeholder in new_string, the model means to take the secrets out.
  if (newParts.length === 1) return { ...edit, old_string };
  if (kept.length !== newParts.length - 1) {
    throw new Error(
      `${MASKED} stands for a value that you cannot see. Keep each one that old_string has, in the same order, and add none.`,
    );
  }
  const new_string = newParts.map((part, at) => part + (kept[at] ?? ''));
  return { ...edit, old_string, new_string: new_string.join('') };
}
