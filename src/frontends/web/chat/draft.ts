import { useEffect, useState } from 'react';
import { draftStorage, useStoredText, writeText } from '../stored.ts';
import {
  type Attachment,
  changeAttachments,
  keptAttachments,
} from './attachments.ts';

const MAX_MEGABYTES = 10;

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
    keptAttachments(name).then((kept) =>
      setLists((all) => ({ [name]: kept, ...all })),
    );
  }, [name]);

  function setAttachments(list: Attachment[]): void {
    setLists((all) => ({ ...all, [name]: list }));
    changeAttachments(name, () => list);
  }

  return {
    text: useStoredText(key),
    attachments: lists[name] ?? [],
    setText: (text) => writeText(key, text),
    setAttachments,
    async attach(files) {
      const more = await Promise.all(files.map(readAttachment));
      const added = await changeAttachments(name, (kept) => [...kept, ...more]);
      setLists((all) => ({ ...all, [name]: added }));
    },
  };
}

/** For a chat that goes on under another id, as a fork or a copy does. */
export async function copyDraft(from: string, to: string): Promise<void> {
  const text = draftStorage().getItem(keyOf(from));
  const attachments = await keptAttachments(from);
  if (text) writeText(keyOf(to), text);
  if (attachments.length > 0) await changeAttachments(to, () => attachments);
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
