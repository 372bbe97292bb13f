import { type ReactNode, useContext } from 'react';
import { isObject } from '../../../protocol/json.ts';
import { toText } from '../../../services/workflow/expression.ts';
import { useT } from '../language.ts';
import { Button, Field } from '../ui/index.ts';
import { type Mapping, type Path, setValue } from './model/edit.ts';
import { type FieldSpec, kindOfSchema } from './model/fields.ts';
import { fieldOf, keyIn } from './model/outline.ts';
import {
  AddKey,
  DraftContext,
  MappingFields,
  ValueField,
} from './value-field.tsx';
import { PHRASES } from './zh.ts';

type SetValue = (path: Path, value: unknown) => void;

const DESCRIPTION: FieldSpec = {
  key: 'description',
  label: 'Description',
  kind: 'line',
};
const FIELDS: FieldSpec[] = [
  { key: 'name', label: 'Name', kind: 'line' },
  DESCRIPTION,
];
const INPUT_TYPES = ['string', 'number', 'boolean', 'array', 'object'];

export function WorkflowForm({ data }: { data: Mapping }): ReactNode {
  const t = useT(PHRASES);
  const draft = useContext(DraftContext);
  const mappingAt = (key: string): Mapping =>
    isObject(data[key]) ? data[key] : {};
  const [inputs, outputs] = [keyIn(data, 'inputs'), keyIn(data, 'outputs')];
  const set: SetValue = (path, value) =>
    draft.tryEdit((text) => setValue(text, path, value));
  return (
    <>
      <h2>{t('Workflow')}</h2>
      {FIELDS.map((spec) => (
        <ValueField key={spec.key} spec={spec} owner={data} path={[]} />
      ))}
      <h3>{t('Inputs')}</h3>
      {Object.entries(mappingAt(inputs)).map(([name, input]) => (
        <InputForm
          key={name}
          path={[inputs, name]}
          input={isObject(input) ? input : {}}
          onSet={set}
        />
      ))}
      <AddKey
        label={t('Name of a new input')}
        taken={mappingAt(inputs)}
        onAdd={(name) => set([inputs, name], { type: 'string' })}
      />
      <h3>{t('Outputs')}</h3>
      <MappingFields
        mapping={mappingAt(outputs)}
        path={[outputs]}
        kind="line"
        example="steps.work.output"
        addLabel={t('Name of a new output')}
      />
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
  const type = toText(fieldOf(input, 'type')).toLowerCase();
  const kind = type && type !== 'boolean' ? kindOfSchema({ type }) : 'scalar';
  const fields: FieldSpec[] = [
    DESCRIPTION,
    { key: 'default', label: 'Default value', kind },
    { key: 'required', label: 'Required', kind: 'flag' },
  ];
  return (
    <fieldset className="wf-fields">
      <legend>
        <code>{path.at(-1)}</code>
      </legend>
      <Field label={t('Type')}>
        <select
          value={type}
          onChange={({ target }) =>
            onSet([...path, keyIn(input, 'type')], target.value || undefined)
          }
        >
          <option value="">{t('As the default')}</option>
          {INPUT_TYPES.map((one) => (
            <option key={one}>{one}</option>
          ))}
        </select>
      </Field>
      {fields.map((spec) => (
        <ValueField key={spec.key} spec={spec} owner={input} path={path} />
      ))}
      <Button variant="ghost" onClick={() => onSet(path, undefined)}>
        {t('Remove this input')}
      </Button>
    </fieldset>
  );
}
