import { useSyncExternalStore } from 'react';

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** What follows the `#`, such as `/chat/ID`. */
export function usePath(): string {
  return useSyncExternalStore(onHashChange, () => location.hash.slice(1));
}

export function navigate(path: string): void {
  location.hash = path;
}
