import { useState } from 'react';

interface Binding {
  value: string;
  onChange(event: { target: { value: string } }): void;
}

interface Draft<K extends string> {
  draft: Record<K, string>;
  set(more: Partial<Record<K, string>>): void;
  bind(key: K): Binding;
}

/** The text of a form's fields. */
export function useDraft<K extends string>(start: Record<K, string>): Draft<K> {
  const [draft, setDraft] = useState(start);
  return {
    draft,
    set: (more) => setDraft({ ...draft, ...more }),
    bind: (key) => ({
      value: draft[key],
      onChange: ({ target }) => setDraft({ ...draft, [key]: target.value }),
    }),
  };
}
