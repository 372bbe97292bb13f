import { type ChangeEvent, type ReactNode, useState } from 'react';
import { stringify } from 'yaml';
import { Source } from '../../../services/workflow/document.ts';
import { toText } from '../../../services/workflow/expression.ts';
import { useT } from '../language.ts';
import { Field } from '../ui/index.ts';
import type { Mapping, Path } from './model/edit.ts';
import { fieldOf, keyIn } from './model/outline.ts';
import type { FieldSpec } from './step-types.ts';
import { PHRASES } from './zh.ts';

export type SetValue = (path: Path, value: unknown) => void;

interface Props {
  spec: FieldSpec;
  owner: Mapping | undefined;
  path: Path;
  onSet: SetValue;
}

/** One key of a mapping. It is written on leaving, and removed if left empty. */
export function ValueField({ spec, owner, path, onSet }: Props): ReactNode {
  const t = useT(PHRASES);
  const [typed, setTyped] = useState<string>();
  const [error, setError] = useState<string>();
  const { key, kind, label, example } = spec;
  const value = fieldOf(owner, key);
  const set = (next: unknown): void =>
    onSet([...path, keyIn(owner, key)], next);
  if (kind === 'flag')
    return (
      <label className="row">
        <input
          type="checkbox"
          checked={value === true}
          onChange={({ target }) => set(target.checked || undefined)}
        />
        {t(label)}
      </label>
    );

  const isYaml = kind === 'yaml' || kind === 'value';
  const shown =
    isYaml && value !== undefined
      ? stringify(value, { lineWidth: 0 }).replace(/\n$/, '')
      : toText(value);

  function commit(): void {
    if (typed === undefined) return;
    const { data, problems } = isYaml
      ? new Source(typed)
      : { data: typed, problems: [] };
    setError(problems[0]?.message);
    if (problems.length > 0) return;
    set(typed === '' ? undefined : data);
    setTyped(undefined);
  }

  const control = {
    value: typed ?? shown,
    placeholder: example,
    spellCheck: false,
    className: isYaml ? 'wf-code' : '',
    onChange: ({
      target,
    }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setTyped(target.value),
    onBlur: commit,
  };
  return (
    <Field label={t(label)} error={error} hint={kind === 'yaml' && 'YAML'}>
      {kind === 'text' || kind === 'yaml' || shown.includes('\n') ? (
        <textarea rows={3} {...control} />
      ) : (
        <input
          {...control}
          onKeyDown={(event) => event.key === 'Enter' && commit()}
        />
      )}
    </Field>
  );
}
