import { useEffect, useRef, useState } from 'react';
import type { WorkflowFile } from '../../../protocol/workflow.ts';
import { api, messageOf } from '../api.ts';
import { draftStorage, readStored, writeStored } from '../stored.ts';

/** What is typed in a field and stands for no value, so that it is not in the text. */
export interface Unparsed {
  text: string;
  label: string;
  message: string;
}

/** One point in the history of the draft. */
interface Version {
  text: string;
  /** By the field's path. */
  unparsed: Record<string, Unparsed>;
  /** The file that it was made from. A save is refused unless the disk still has that. */
  base: WorkflowFile;
}

interface History {
  versions: Version[];
  at: number;
  /** The field, if the current version came from typing in one. */
  field?: string;
}

export interface Draft extends Version {
  /** The file as it was last seen on disk. */
  file: WorkflowFile;
  dirty: boolean;
  /** The file has changed on disk since the draft was made from it. */
  isOutdated: boolean;
  /** Why the last `tryEdit` could not be made. */
  refusal?: string;
  /** Throws if `change` does. All that is typed in one `field` in a row is one change. */
  edit(change: (text: string) => string, field?: string): void;
  tryEdit(change: (text: string) => string): boolean;
  /** Keeps a field's text outside the workflow or, without it, discards what was kept. */
  hold(field: string, unparsed?: Unparsed): void;
  undo?: () => void;
  redo?: () => void;
  /** With `overwrite`, even over a change on disk that the user has been told of. */
  save(overwrite?: boolean): Promise<WorkflowFile>;
  /** Takes the file as it is on disk now. This too can be undone. */
  revert(): Promise<void>;
}

const MAX_UNDO = 200;
const KEY_PREFIX = 'minicode.workflow.';

export function urlOf(name: string): string {
  return `/api/workflows/${encodeURIComponent(name)}`;
}

export function keptDraft(name: string): Version | undefined {
  return readStored<Version>(KEY_PREFIX + name.toLowerCase());
}

export function dropDraft(name: string): void {
  writeStored(KEY_PREFIX + name.toLowerCase());
}

/** The names of the workflows that have unsaved changes in this browser. */
export function draftNames(): string[] {
  const keys = Object.keys(draftStorage()).filter((key) =>
    key.startsWith(KEY_PREFIX),
  );
  return keys.map((key) => key.slice(KEY_PREFIX.length));
}

/** The text being edited. The browser keeps it, so leaving the page loses nothing. */
export function useDraft(onDisk: WorkflowFile): Draft {
  const { name } = onDisk;
  const [file, setFile] = useState(onDisk);
  const [refusal, setRefusal] = useState<string>();
  const [history, setHistory] = useState<History>(() => ({
    versions: [keptDraft(name) ?? versionOf(onDisk)],
    at: 0,
  }));
  const { versions, at } = history;
  const current = versions[at] as Version;
  const { text, unparsed, base } = current;
  const holdsText = Object.keys(unparsed).length > 0;
  const dirty = text !== file.text || holdsText;

  // A draft with no changes of its own follows the file.
  const [seen, setSeen] = useState(onDisk.hash);
  if (seen !== onDisk.hash) {
    setSeen(onDisk.hash);
    setFile(onDisk);
    const follows = !holdsText && [base.text, onDisk.text].includes(text);
    if (follows && base.hash !== onDisk.hash) push(versionOf(onDisk));
  }

  // A tab that has changed nothing must not remove the draft of another.
  const isKept = useRef(false);
  useEffect(() => {
    if (dirty) writeStored(KEY_PREFIX + name, current);
    else if (isKept.current) dropDraft(name);
    isKept.current = dirty;
  }, [name, current, dirty]);

  function push(version: Version, field?: string): void {
    const goesOn = field !== undefined && field === history.field;
    const past = versions.slice(0, goesOn ? at : at + 1).slice(-MAX_UNDO);
    setHistory({ versions: [...past, version], at: past.length, field });
    setRefusal(undefined);
  }

  function edit(change: (text: string) => string, field?: string): void {
    // From the text before the typing, so that emptying a field on the way loses no comment.
    const before =
      field && field === history.field ? versions[at - 1] : current;
    const { [field ?? '']: _, ...others } = unparsed;
    const next = change(before?.text ?? text);
    if (next !== text || field)
      push({ base, text: next, unparsed: others }, field);
  }

  return {
    ...current,
    file,
    dirty,
    isOutdated: dirty && base.hash !== file.hash,
    refusal,
    edit,
    tryEdit(change) {
      try {
        edit(change);
        return true;
      } catch (error) {
        setRefusal(messageOf(error));
        return false;
      }
    },
    hold(field, held) {
      const { [field]: _, ...others } = unparsed;
      if (held)
        push({ ...current, unparsed: { ...others, [field]: held } }, field);
      else push({ ...current, unparsed: others });
    },
    undo: at > 0 ? () => setHistory({ versions, at: at - 1 }) : undefined,
    redo:
      at < versions.length - 1
        ? () => setHistory({ versions, at: at + 1 })
        : undefined,
    async save(overwrite) {
      const { hash } = overwrite || !dirty ? file : base;
      const saved = await api.put<WorkflowFile>(urlOf(name), { text, hash });
      setFile(saved);
      setHistory((now) => ({
        at: now.at,
        versions: now.versions.map((one) =>
          one.base.hash === base.hash ? { ...one, base: saved } : one,
        ),
      }));
      return saved;
    },
    async revert() {
      const latest = await api.get<WorkflowFile>(urlOf(name));
      setFile(latest);
      push(versionOf(latest));
    },
  };
}

function versionOf(file: WorkflowFile): Version {
  return { text: file.text, unparsed: {}, base: file };
}
