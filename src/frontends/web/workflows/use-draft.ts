import { useEffect, useState } from 'react';
import type { WorkflowFile } from '../../../protocol/workflow.ts';
import { api } from '../api.ts';

export interface Draft {
  file: WorkflowFile;
  text: string;
  dirty: boolean;
  /** Changes in a row with the same `group` are undone together. */
  change(text: string, group?: string): void;
  undo?: () => void;
  redo?: () => void;
  save(): Promise<WorkflowFile>;
  /** Takes the file as it is on disk now. This too can be undone. */
  reopen(): Promise<void>;
}

interface History {
  texts: string[];
  at: number;
  group?: string;
}

const MAX_UNDO = 200;

export function urlOf(name: string): string {
  return `/api/workflows/${encodeURIComponent(name)}`;
}

/** The text being edited. The tab keeps it, so leaving the page loses nothing. */
export function useDraft(opened: WorkflowFile): Draft {
  const key = `workflow-draft:${opened.name}`;
  const [kept] = useState((): { file: WorkflowFile; text: string } | null =>
    JSON.parse(sessionStorage.getItem(key) ?? 'null'),
  );
  const [file, setFile] = useState(kept?.file ?? opened);
  const [history, setHistory] = useState<History>({
    texts: [kept?.text ?? opened.text],
    at: 0,
  });
  const { texts, at } = history;
  const text = texts[at] ?? '';
  const dirty = text !== file.text;

  useEffect(() => {
    if (!dirty) return sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify({ file, text }));
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [key, file, text, dirty]);

  function change(next: string, group?: string): void {
    if (next === text) return;
    const past = texts
      .slice(0, group && group === history.group ? at : at + 1)
      .slice(-MAX_UNDO);
    setHistory({ texts: [...past, next], at: past.length, group });
  }

  return {
    file,
    text,
    dirty,
    change,
    undo: at > 0 ? () => setHistory({ texts, at: at - 1 }) : undefined,
    redo:
      at < texts.length - 1
        ? () => setHistory({ texts, at: at + 1 })
        : undefined,
    async save() {
      const saved = await api.put<WorkflowFile>(urlOf(file.name), {
        text,
        hash: file.hash,
      });
      setFile(saved);
      return saved;
    },
    async reopen() {
      const current = await api.get<WorkflowFile>(urlOf(file.name));
      setFile(current);
      change(current.text);
    },
  };
}
