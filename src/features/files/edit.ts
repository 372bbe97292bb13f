import { plural } from '../../protocol/words.ts';
import type { PlannedWrite } from './change.ts';
import { refuseDamage } from './damage.ts';
import {
  applySplices,
  type Document,
  emptyDocument,
  loadDocument,
  type Splice,
} from './document.ts';
import { unmask } from './hidden.ts';
import type { EditArguments } from './inputs.ts';
import { toLf, toRawSplices } from './line-ends.ts';
import { missing } from './lookup.ts';
import { exactMatches, indentedAs, shiftedMatches } from './match.ts';
import { explainAmbiguity, explainMismatch } from './mismatch.ts';
import type { Target } from './target.ts';

const MAX_REPLACEMENTS = 1_000_000;

interface Matches {
  splices: Splice[];
  shifted?: boolean;
}

export async function planEdits(
  edits: EditArguments[],
  target: Target,
): Promise<PlannedWrite> {
  const before = await loadDocument(target);
  if (!before && edits[0]?.old_string) throw await missing(target);
  let after = before ?? emptyDocument();
  let count = 0;
  let note = '';
  for (const [index, edit] of edits.entries()) {
    try {
      const result = await applyEdit(after, edit, target);
      after = result.document;
      count += result.splices.length;
      if (result.shifted) {
        note = " old_string's indentation was off, so the file's own was used.";
      }
    } catch (error) {
      if (edits.length === 1) throw error;
      throw new Error(
        `Edit ${index + 1} of ${edits.length} failed, so none was applied. ${(error as Error).message}`,
      );
    }
  }
  const summary = before
    ? `Edited ${target.name}: ${plural(count, 'replacement')}.${note}`
    : `Created ${target.name}.`;
  return { target, before, after, summary };
}

async function applyEdit(
  document: Document,
  given: EditArguments,
  target: Target,
): Promise<Matches & { document: Document }> {
  const { name } = target;
  const text = toLf(document.text);
  const edit = await unmask(given, text, target);
  const matches = findMatches(text, edit, name);
  refuseDamage(name, toLf(edit.old_string), toLf(edit.new_string));
  const splices = toRawSplices(document.text, text, matches.splices);
  return { ...matches, document: await applySplices(document, splices) };
}

function findMatches(text: string, edit: EditArguments, name: string): Matches {
  const old = toLf(edit.old_string);
  const replacement = toLf(edit.new_string);
  if (old === replacement) {
    throw new Error('old_string and new_string are the same: nothing to do.');
  }
  if (old === '') {
    if (text === '')
      return { splices: [{ start: 0, end: 0, text: replacement }] };
    throw new Error(
      'old_string is empty. To insert, put a neighbouring line in both old_string and new_string.',
    );
  }
  // One more than is allowed tells that there are too many.
  const starts = edit.replace_all
    ? exactMatches(text, old, old.length, MAX_REPLACEMENTS + 1)
    : exactMatches(text, old, 1, 10);
  if (starts.length === 0) return findShifted(text, old, replacement);
  if (starts.length > MAX_REPLACEMENTS) {
    throw new Error(
      `old_string occurs over ${MAX_REPLACEMENTS} times. Use a shell command.`,
    );
  }
  if (starts.length > 1 && !edit.replace_all) {
    throw new Error(
      `old_string is in ${explainAmbiguity(text, starts)}. Add neighbouring lines to make it unique, or set replace_all.`,
    );
  }
  const indent = indentedAs(text, old, replacement, name);
  const splices = starts.map((start) => ({
    start,
    end: start + old.length,
    text: indent(start),
  }));
  return { splices, shifted: splices.some((one) => one.text !== replacement) };
}

function findShifted(text: string, old: string, replacement: string): Matches {
  const splices = shiftedMatches(text, old, replacement);
  if (splices.length === 1) return { splices, shifted: true };
  if (splices.length === 0) {
    throw new Error(
      `Nothing was changed: old_string was not found. ${explainMismatch(text, old, replacement)}`,
    );
  }
  const starts = splices.map(({ start }) => start);
  throw new Error(
    `old_string's indentation is off, and it fits ${explainAmbiguity(text, starts)}. Copy the indentation exactly and add neighbouring lines.`,
  );
}
