import { useSyncExternalStore } from 'react';

/** A browser fires `storage` only in the other tabs, so this stands for it in the one that wrote. */
const WRITTEN = 'minicode:stored';

/** Whether the server's data is on a stick, encrypted or not kept, so that the browser must keep none of it either. */
export function leavesNoTrace(): boolean {
  return document.documentElement.hasAttribute('data-no-trace');
}

/** Where unsent input is kept: for all tabs and for good, or else until this tab closes. */
export function draftStorage(): Storage {
  return leavesNoTrace() ? sessionStorage : localStorage;
}

export function readStored<T>(key: string): T | undefined {
  return JSON.parse(draftStorage().getItem(key) ?? 'null') ?? undefined;
}

/** Removes the key if there is no `value`. */
export function writeStored(key: string, value?: unknown): void {
  writeText(key, value === undefined ? '' : JSON.stringify(value));
}

export function writeText(key: string, text: string): void {
  if (text) draftStorage().setItem(key, text);
  else draftStorage().removeItem(key);
  dispatchEvent(new Event(WRITTEN));
}

/** Text that the browser keeps, the same in all tabs that share `storage`. */
export function useStoredText(key: string, storage = draftStorage()): string {
  return useSyncExternalStore(onWrite, () => storage.getItem(key) ?? '');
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
