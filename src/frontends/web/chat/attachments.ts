/** Keeps each draft's attachments, by the draft's name. */
import { leavesNoTrace } from '../stored.ts';

const STORE = 'attachments';

export interface Attachment {
  name: string;
  mediaType: string;
  /** Base64. */
  data: string;
}

/** In place of IndexedDB, for a page that must leave no trace. */
const inMemory = new Map<string, Attachment[]>();

export async function keptAttachments(name: string): Promise<Attachment[]> {
  if (leavesNoTrace()) return inMemory.get(name) ?? [];
  return (await stored((store) => store.get(name))) ?? [];
}

/** Resolves to the new list. It is one step, since another drop may be adding files too. */
export async function changeAttachments(
  name: string,
  change: (kept: Attachment[]) => Attachment[],
): Promise<Attachment[]> {
  let list: Attachment[] = [];
  if (leavesNoTrace()) {
    list = change(inMemory.get(name) ?? []);
    inMemory.set(name, list);
    return list;
  }
  await stored((store) => {
    const reading = store.get(name);
    reading.addEventListener('success', () => {
      list = change(reading.result ?? []);
      if (list.length > 0) store.put(list, name);
      else store.delete(name);
    });
    return reading;
  });
  return list;
}

export function hasAttachmentsInMemory(): boolean {
  return [...inMemory.values()].some((list) => list.length > 0);
}

/** IndexedDB, as one picture can be more than localStorage holds. */
async function stored<T>(
  act: (store: IDBObjectStore) => IDBRequest<T>,
): Promise<T> {
  const opening = indexedDB.open('minicode');
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await resultOf(opening);
  const store = database.transaction(STORE, 'readwrite').objectStore(STORE);
  return resultOf(act(store)).finally(() => database.close());
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
