import { type ReactNode, useState } from 'react';
import { isObject } from '../../../protocol/json.ts';
import { toText } from '../../../services/workflow/expression.ts';
import { useT } from '../language.ts';
import { Button, Field } from '../ui/index.ts';
import type { Mapping, Path } from './model/edit.ts';
import { fieldOf, keyIn } from './model/outline.ts';
import type { FieldSpec } from './step-types.ts';
import { type SetValue, ValueField } from './value-field.tsx';
import { PHRASES } from './zh.ts';

const DESCRIPTION: FieldSpec = {
  key: 'description',
  label: 'Description',
  kind: 'line',
};
const FIELDS: FieldSpec[] = [
  { key: 'name', label: 'Name', kind: 'line' },
  DESCRIPTION,
  {
    key: 'outputs',
    label: 'Outputs',
    kind: 'yaml',
    example: 'summary: steps.work.output',
  },
];
const INPUT_FIELDS: FieldSpec[] = [
  DESCRIPTION,
  { key: 'default', label: 'Default value', kind: 'value' },
  { key: 'required', label: 'Required', kind: 'flag' },
];
const INPUT_TYPES = ['string', 'number', 'boolean', 'array', 'object'];

export function WorkflowForm({
  data,
  onSet,
}: {
  data: Mapping;
  onSet: SetValue;
}): ReactNode {
  const t = useT(PHRASES);
  const [name, setName] = useState('');
  const key = keyIn(data, 'inputs');
  const inputs = isObject(data[key]) ? data[key] : {};
  return (
    <>
      <h2>{t('Workflow')}</h2>
      {FIELDS.map((spec) => (
        <ValueField
          key={spec.key}
          spec={spec}
          owner={data}
          path={[]}
          onSet={onSet}
        />
      ))}
      <h3>{t('Inputs')}</h3>
      {Object.entries(inputs).map(([one, input]) => (
        <InputForm
          key={one}
          path={[key, one]}
          input={isObject(input) ? input : {}}
          onSet={onSet}
        />
      ))}
      <form
        className="wf-add"
        onSubmit={(event) => {
          event.preventDefault();
          onSet([key, name], { type: 'string' });
          setName('');
        }}
      >
        <input
          aria-label={t('Name of a new input')}
          placeholder={t('Name of a new input')}
          pattern="[A-Za-z_][\w\-]*"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit" disabled={!name || Object.hasOwn(inputs, name)}>
          {t('Add')}
        </Button>
      </form>
    </>
  );
}

function InputForm({
  path,
  input,
  onSet,
}: {
  path: Path;
  input: Mapping;
  onSet: SetValue;
}): ReactNode {
  const t = useT(PHRASES);
  return (
    <fieldset className="wf-fields">
      <legend>
        <code>{path.at(-1)}</code>
      </legend>
      <Field label={t('Type')}>
        <select
          value={toText(fieldOf(input, 'type')).toLowerCase()}
          onChange={({ target }) =>
            onSet([...path, keyIn(input, 'type')], target.value || undefined)
          }
        >
          <option value="">{t('As the default')}</option>
          {INPUT_TYPES.map((type) => (
            <option key={type}>{type}</option>
          ))}
        </select>
      </Field>
      {INPUT_FIELDS.map((spec) => (
        <ValueField
          key={spec.key}
          spec={spec}
          owner={input}
          path={path}
          onSet={onSet}
        />
      ))}
      <Button variant="ghost" onClick={() => onSet(path, undefined)}>
        {t('Remove this input')}
      </Button>
    </fieldset>
  );
}
