import {
  type ChangeEvent,
  createContext,
  type ReactNode,
  useContext,
  useId,
  useState,
} from 'react';
import { messageOf } from '../api.ts';
import { useT } from '../language.ts';
import { Button, Field } from '../ui/index.ts';
import { canonical, type Mapping, type Path, setValue } from './model/edit.ts';
import {
  type FieldSpec,
  kindFor,
  textOfValue,
  valueOfText,
} from './model/fields.ts';
import { fieldOf, keyIn } from './model/outline.ts';
import type { Draft } from './use-draft.ts';
import { PHRASES } from './zh.ts';

const HINTS: Record<string, string> = {
  lines: 'One on each line',
  json: 'JSON',
};

export const DraftContext = createContext<Draft>(undefined as never);

interface Props {
  spec: FieldSpec;
  owner: Mapping | undefined;
  path: Path;
}

/**
 * One key of a mapping. Each key press goes into the workflow's text at once. Text
 * that stands for no value stays in the field, and counts as a problem.
 */
export function ValueField({ spec, owner, path: ownerPath }: Props): ReactNode {
  const t = useT(PHRASES);
  const draft = useContext(DraftContext);
  const listId = useId();
  const path = [...ownerPath, keyIn(owner, spec.key)];
  const name = JSON.stringify(path);
  const value = fieldOf(owner, spec.key);
  // A value has several spellings, and the one being typed must not be replaced.
  const [typed, setTyped] = useState<{
    text: string;
    value: unknown;
    kind: FieldSpec['kind'];
  }>();
  const kind = typed?.kind ?? kindFor(spec.kind, value);
  const unparsed = draft.unparsed[name];
  const label = t(spec.label);

  function type(text: string): void {
    try {
      const next =
        valueOfText(kind, text) ?? (spec.keepsEmpty ? '' : undefined);
      draft.edit((before) => setValue(before, path, next), name);
      setTyped({ text, value: next, kind });
    } catch (error) {
      draft.hold(name, { text, label: spec.label, message: messageOf(error) });
    }
  }

  if (kind === 'flag')
    return (
      <label className="row" title={spec.hint}>
        <input
          type="checkbox"
          checked={value === true}
          onChange={({ target }) =>
            draft.tryEdit((text) =>
              setValue(text, path, target.checked || undefined),
            )
          }
        />
        {label}
      </label>
    );

  const isCurrent = typed && canonical(typed.value) === canonical(value);
  const control = {
    value:
      unparsed?.text ??
      (isCurrent ? typed.text : textOfValue(kindFor(kind, value), value)),
    placeholder: spec.example,
    spellCheck: false,
    className: kind === 'json' ? 'wf-code' : '',
    'aria-invalid': unparsed !== undefined,
    onChange: ({
      target,
    }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      type(target.value),
    onBlur: () => setTyped(undefined),
  };
  const isLong =
    ['text', 'lines', 'json'].includes(kind) || control.value.includes('\n');
  const hint = [HINTS[kind] && t(HINTS[kind]), spec.hint]
    .filter(Boolean)
    .join('. ');
  return (
    <Field label={label} error={unparsed && t(unparsed.message)} hint={hint}>
      {isLong ? (
        <textarea rows={2} {...control} />
      ) : (
        <input {...control} list={spec.suggestions && listId} />
      )}
      {spec.suggestions && (
        <datalist id={listId}>
          {spec.suggestions.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      )}
    </Field>
  );
}

interface AddProps {
  label: string;
  taken: Mapping;
  onAdd(name: string): void;
}

/** Adds a key to a mapping whose keys the author chooses. */
export function AddKey({ label, taken, onAdd }: AddProps): ReactNode {
  const t = useT(PHRASES);
  const [name, setName] = useState('');
  return (
    <form
      className="wf-add"
      onSubmit={(event) => {
        event.preventDefault();
        onAdd(name);
        setName('');
      }}
    >
      <input
        aria-label={label}
        placeholder={label}
        pattern="[A-Za-z_][\w\-]*"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <Button type="submit" disabled={!name || Object.hasOwn(taken, name)}>
        {t('Add')}
      </Button>
    </form>
  );
}

interface MappingProps {
  mapping: Mapping;
  path: Path;
  /** The keys that have fields elsewhere. */
  except?: string[];
  kind: FieldSpec['kind'];
  example?: string;
  /** Without it, no key can be added. */
  addLabel?: string;
}

/** A field for each key of a mapping. One that is emptied stays on screen, to be typed in again. */
export function MappingFields({
  mapping,
  path,
  except = [],
  kind,
  example,
  addLabel,
}: MappingProps): ReactNode {
  const [shown, setShown] = useState<string[]>([]);
  const keys = [...new Set([...shown, ...Object.keys(mapping)])];
  if (keys.length > shown.length) setShown(keys);
  return (
    <>
      {keys
        .filter((key) => !except.includes(key))
        .map((key) => (
          <ValueField
            key={key}
            spec={{ key, label: key, kind, example }}
            owner={mapping}
            path={path}
          />
        ))}
      {addLabel && (
        <AddKey
          label={addLabel}
          taken={mapping}
          onAdd={(key) => setShown([...keys, key])}
        />
      )}
    </>
  );
}

/** Fields that are folded until one of them is used. Emptying that one does not fold them again. */
export function Section({
  title,
  isUsed,
  children,
}: {
  title: string;
  isUsed: boolean;
  children: ReactNode;
}): ReactNode {
  const [wasUsed, setWasUsed] = useState(false);
  if (isUsed && !wasUsed) setWasUsed(true);
  return (
    <details open={wasUsed}>
      <summary>{title}</summary>
      <div className="wf-fields">{children}</div>
    </details>
  );
}
