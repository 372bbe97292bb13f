import { useSyncExternalStore } from 'react';

/** A browser fires `storage` only in the other tabs, so this stands for it in the one that wrote. */
const WRITTEN = 'minicode:stored';

export function readStored<T>(key: string): T | undefined {
  return JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined;
}

/** Removes the key if there is no `value`. */
export function writeStored(key: string, value?: unknown): void {
  writeText(key, value === undefined ? '' : JSON.stringify(value));
}

export function writeText(key: string, text: string): void {
  if (text) localStorage.setItem(key, text);
  else localStorage.removeItem(key);
  dispatchEvent(new Event(WRITTEN));
}

/** Text that the browser keeps, and that is the same in all its tabs. */
export function useStoredText(key: string): string {
  return useSyncExternalStore(onWrite, () => localStorage.getItem(key) ?? '');
}

export function useStored<T>(key: string): T | undefined {
  return JSON.parse(useStoredText(key) || 'null') ?? undefined;
}

function onWrite(listener: () => void): () => void {
  const stop = new AbortController();
  for (const type of ['storage', WRITTEN])
    addEventListener(type, listener, stop);
  return () => stop.abort();
}
