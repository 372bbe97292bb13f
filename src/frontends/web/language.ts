import { createContext, useContext } from 'react';
import {
  createTranslator,
  type Language,
  type Phrases,
  type Translate,
} from '../../protocol/language.ts';
import { SESSION_PHRASES } from '../../protocol/zh.ts';
import { FRAME_PHRASES } from './zh.ts';

export const LanguageContext = createContext<Language>('en');

const translators = new WeakMap<Phrases, Translate>();
const english: Translate = (text) => text;

/** Translates with a page's `phrases`, the frame's and the session's. */
export function useT(phrases: Phrases = FRAME_PHRASES): Translate {
  if (useContext(LanguageContext) === 'en') return english;
  const translate =
    translators.get(phrases) ??
    createTranslator(SESSION_PHRASES, FRAME_PHRASES, phrases);
  translators.set(phrases, translate);
  return translate;
}
