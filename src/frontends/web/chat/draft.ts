import { useEffect, useState } from 'react';
import type { Attachment } from './types.ts';

const STORE = 'attachments';
const MAX_MEGABYTES = 10;

export interface Draft {
  text: string;
  attachments: Attachment[];
  setText(text: string): void;
  setAttachments(attachments: Attachment[]): void;
  attach(files: File[]): Promise<void>;
}

/** What is typed and attached but not sent. The browser keeps it over a reload. */
export function useDraft(session: string): Draft {
  const key = `minicode.draft.${session}`;
  const [text, showText] = useState(localStorage.getItem(key) ?? '');
  const [attachments, showAttachments] = useState<Attachment[]>();

  useEffect(() => {
    stored((store) => store.get(session)).then((kept) =>
      showAttachments((added = []) => [...(kept ?? []), ...added]),
    );
  }, [session]);

  useEffect(() => {
    if (attachments?.length) stored((store) => store.put(attachments, session));
    else if (attachments) stored((store) => store.delete(session));
  }, [session, attachments]);

  return {
    text,
    attachments: attachments ?? [],
    setAttachments: showAttachments,
    setText(next) {
      showText(next);
      if (next) localStorage.setItem(key, next);
      else localStorage.removeItem(key);
    },
    async attach(files) {
      const more = await Promise.all(files.map(readAttachment));
      showAttachments((before = []) => [...before, ...more]);
    },
  };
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
