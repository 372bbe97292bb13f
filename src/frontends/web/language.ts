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

/** Translates lines such as `name: it cannot be empty`, with the field's label in place of its key. */
export function translateFaults(
  t: Translate,
  text: string,
  labels: Record<string, string> = {},
): string {
  if (t(text) !== text) return t(text);
  return text.replace(
    /^([\w.]+): (.+)$/gm,
    (_, key, fault) => `${t(labels[key] ?? key)}: ${t(fault)}`,
  );
}

/** The time for today, and otherwise the date too. */
export function useMoment(): (time: number) => string {
  const locale =
    useContext(LanguageContext) === 'zh'
      ? 'zh-CN'
      : navigator.language.replace(/^zh.*/, 'en');
  return (time) => {
    const [date, now] = [new Date(time), new Date()];
    const isToday = date.toDateString() === now.toDateString();
    return date.toLocaleString(locale, {
      ...(date.getFullYear() !== now.getFullYear() && { year: 'numeric' }),
      ...(!isToday && { month: 'short', day: 'numeric' }),
      hour: 'numeric',
      minute: '2-digit',
    });
  };
}
