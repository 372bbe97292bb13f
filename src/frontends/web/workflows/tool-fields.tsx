import type { ReactNode } from 'react';
import { isObject } from '../../../protocol/json.ts';
import { findSpelling } from '../../../protocol/words.ts';
import type { KnownTool } from '../../../services/workflow/check.ts';
import { toText } from '../../../services/workflow/expression.ts';
import { useT } from '../language.ts';
import type { Mapping, Path } from './model/edit.ts';
import { kindOfSchema, type Schema } from './model/fields.ts';
import { fieldOf, keyIn } from './model/outline.ts';
import { MappingFields, Section, ValueField } from './value-field.tsx';
import { PHRASES } from './zh.ts';

export interface ToolInfo extends KnownTool {
  parameters: Schema;
}

interface Props {
  tools: ToolInfo[];
  step: Mapping;
  path: Path;
}

/** The tool's name, and a field for each argument that its schema or the step has. */
export function ToolFields({ tools, step, path }: Props): ReactNode {
  const t = useT(PHRASES);
  const names = tools.map(({ name }) => name);
  const name = findSpelling(names, toText(fieldOf(step, 'tool')));
  const { properties = {}, required = [] } =
    tools.find((one) => one.name === name)?.parameters ?? {};
  const given = fieldOf(step, 'args');
  const args = isObject(given) ? given : {};
  const argsPath = [...path, keyIn(step, 'args')];
  const optional = Object.keys(properties).filter(
    (key) => !required.includes(key),
  );

  function field(key: string): ReactNode {
    const schema = properties[key] ?? {};
    const kind = kindOfSchema(schema);
    const spec = {
      key,
      label: key,
      kind,
      hint: schema.description,
      keepsEmpty: kind === 'text' && required.includes(key),
      suggestions: schema.enum?.map(String),
    };
    return <ValueField key={key} spec={spec} owner={args} path={argsPath} />;
  }

  return (
    <>
      <ValueField
        spec={{ key: 'tool', label: 'Tool', kind: 'line', suggestions: names }}
        owner={step}
        path={path}
      />
      {required.map(field)}
      <MappingFields
        key={name}
        mapping={args}
        path={argsPath}
        except={Object.keys(properties)}
        kind="scalar"
        addLabel={name ? undefined : t('Name of a new argument')}
      />
      {optional.length > 0 && (
        <Section
          title={t('Optional arguments')}
          isUsed={optional.some((key) => key in args)}
        >
          {optional.map(field)}
        </Section>
      )}
    </>
  );
}
