import { useEffect, useState } from 'react';
import { useStoredText, writeText } from '../stored.ts';

const STORE = 'attachments';
const MAX_MEGABYTES = 10;

export interface Attachment {
  name: string;
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface Draft {
  text: string;
  attachments: Attachment[];
  setText(text: string): void;
  setAttachments(attachments: Attachment[]): void;
  attach(files: File[]): Promise<void>;
}

/** What is typed and attached but not sent. The browser keeps it under `name`. */
export function useDraft(name: string): Draft {
  const key = keyOf(name);
  const [lists, setLists] = useState<Record<string, Attachment[]>>({});

  useEffect(() => {
    stored((store) => store.get(name)).then((kept) =>
      setLists((all) => ({ [name]: kept ?? [], ...all })),
    );
  }, [name]);

  function setAttachments(list: Attachment[]): void {
    setLists((all) => ({ ...all, [name]: list }));
    if (list.length > 0) stored((store) => store.put(list, name));
    else stored((store) => store.delete(name));
  }

  return {
    text: useStoredText(key),
    attachments: lists[name] ?? [],
    setText: (text) => writeText(key, text),
    setAttachments,
    async attach(files) {
      const more = await Promise.all(files.map(readAttachment));
      // In one transaction, since another drop may be adding files too.
      const added: Attachment[] = [];
      await stored((store) => {
        const reading = store.get(name);
        reading.addEventListener('success', () => {
          added.push(...(reading.result ?? []), ...more);
          store.put(added, name);
        });
        return reading;
      });
      setLists((all) => ({ ...all, [name]: added }));
    },
  };
}

/** For a chat that goes on under another id, as a fork or a copy does. */
export async function copyDraft(from: string, to: string): Promise<void> {
  const text = localStorage.getItem(keyOf(from));
  const attachments = await stored((store) => store.get(from));
  if (text) writeText(keyOf(to), text);
  if (attachments) await stored((store) => store.put(attachments, to));
}

function keyOf(name: string): string {
  return `minicode.draft.${name}`;
}

async function readAttachment(file: File): Promise<Attachment> {
  if (file.size > MAX_MEGABYTES * 2 ** 20) {
    throw new Error(`${file.name} is larger than ${MAX_MEGABYTES} MB.`);
  }
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
  return {
    name: file.name,
    mediaType: file.type || 'application/octet-stream',
    data: url.split(',')[1] ?? '',
  };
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
