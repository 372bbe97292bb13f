import { spellOut } from '../../../protocol/words.ts';

const UNSEEN =
  /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out characters that could hide or reorder what a person approves. */
export function reveal(text: string): string {
  return spellOut(text, UNSEEN);
}
