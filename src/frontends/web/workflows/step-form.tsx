import type { ReactNode } from 'react';
import { toText } from '../../../services/workflow/expression.ts';
import { useT } from '../language.ts';
import { Button, Field } from '../ui/index.ts';
import { type Place, startsWith } from './model/edit.ts';
import type { FieldSpec } from './model/fields.ts';
import {
  allSteps,
  fieldOf,
  type ListOutline,
  type StepOutline,
} from './model/outline.ts';
import { COMMON_FIELDS, ID_FIELD, stepType } from './step-types.ts';
import { ToolFields, type ToolInfo } from './tool-fields.tsx';
import { Section, ValueField } from './value-field.tsx';
import { PHRASES } from './zh.ts';

interface Props {
  root: ListOutline;
  step: StepOutline;
  tools: ToolInfo[];
  onMove(from: Place, to: Place): void;
  onRemove(): void;
}

export function StepForm({
  root,
  step,
  tools,
  onMove,
  onRemove,
}: Props): ReactNode {
  const t = useT(PHRASES);
  const { place, fields } = step;
  const path = [...place.list, place.index];
  const type = stepType(step.type);
  const field = (spec: FieldSpec): ReactNode => (
    <ValueField key={spec.key} spec={spec} owner={fields} path={path} />
  );
  const lists = [
    { list: root, label: t('Top level') },
    ...allSteps(root).flatMap((owner) =>
      owner.lists.map((list) => ({
        list,
        label: [
          t(stepType(owner.type).label),
          toText(fieldOf(owner.fields, 'id')) || owner.address,
          list.name === 'steps' ? '' : t(list.name),
        ].join(' '),
      })),
    ),
  ].filter(({ list }) => !startsWith(list.path, path));
  const home = lists.findIndex(
    ({ list }) => String(list.path) === String(place.list),
  );
  const nudge = (by: number): void =>
    onMove(place, { ...place, index: place.index + by });

  return (
    <>
      <h2>{t(type.label)}</h2>
      {[ID_FIELD, ...type.fields].map(field)}
      {step.type === 'tool' && (
        <ToolFields tools={tools} step={fields} path={path} />
      )}
      <Section
        title={t('Conditions and retries')}
        isUsed={COMMON_FIELDS.some(
          ({ key }) => fieldOf(fields, key) !== undefined,
        )}
      >
        {COMMON_FIELDS.map(field)}
      </Section>
      <Field label={t('Inside')}>
        <select
          value={home}
          onChange={({ target }) => {
            const list = lists[Number(target.value)]?.list ?? root;
            onMove(place, { list: list.path, index: list.steps.length });
          }}
        >
          {lists.map(({ list, label }, at) => (
            <option key={String(list.path)} value={at}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <div className="row">
        <Button repeats disabled={place.index === 0} onClick={() => nudge(-1)}>
          {t('Earlier')}
        </Button>
        <Button
          repeats
          disabled={lists[home]?.list.steps.at(-1) === step}
          onClick={() => nudge(2)}
        >
          {t('Later')}
        </Button>
        <Button variant="danger" onClick={onRemove}>
          {t('Delete')}
        </Button>
      </div>
    </>
  );
}
