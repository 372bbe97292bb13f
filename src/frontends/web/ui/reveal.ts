import { spellOut } from '../../../protocol/words.ts';

/** One selector or joiner that is part of an emoji, such as ⚠️ or 👩‍💻, shows as that emoji. */
const IN_EMOJI = [
  String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
  String.raw`(?<=[\d#*])\uFE0F\u20E3`,
  String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D\p{Extended_Pictographic}`,
].join('|');
const UNSEEN = new RegExp(
  String.raw`(?![\n\t]|${IN_EMOJI})[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`,
  'gu',
);

/** Spells out characters that could hide or reorder what a person approves. */
export function reveal(text: string): string {
  return spellOut(text, UNSEEN);
}
