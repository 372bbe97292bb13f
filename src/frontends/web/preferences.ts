import { useLayoutEffect, useState, useSyncExternalStore } from 'react';
import type { Language } from '../../protocol/language.ts';

export type Theme = 'light' | 'dark';
type Preference<T> = [T, (value: T) => void];

const DARK = '(prefers-color-scheme: dark)';

/** Follows the browser, until the person picks something else. */
function usePreference<T extends string>(
  key: string,
  browsers: T,
): Preference<T> {
  const [picked, setPicked] = useState(localStorage.getItem(key) as T | null);
  function pick(value: T): void {
    if (value === browsers) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    setPicked(value === browsers ? null : value);
  }
  return [picked ?? browsers, pick];
}

function onSchemeChange(listener: () => void): () => void {
  const query = matchMedia(DARK);
  query.addEventListener('change', listener);
  return () => query.removeEventListener('change', listener);
}

export function useTheme(): Preference<Theme> {
  const dark = useSyncExternalStore(
    onSchemeChange,
    () => matchMedia(DARK).matches,
  );
  const [theme, pick] = usePreference<Theme>(
    'minicode.theme',
    dark ? 'dark' : 'light',
  );
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return [theme, pick];
}

export function useLanguage(): Preference<Language> {
  const [language, pick] = usePreference<Language>(
    'minicode.language',
    navigator.language.startsWith('zh') ? 'zh' : 'en',
  );
  useLayoutEffect(() => {
    document.documentElement.lang = language === 'zh' ? 'zh-CN' : 'en';
  }, [language]);
  return [language, pick];
}
