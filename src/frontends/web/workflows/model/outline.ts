import { isObject } from '../../../../protocol/json.ts';
import type { Mapping, Path, Place } from './edit.ts';

export interface StepOutline {
  /** As problems and runs name the step: `steps[0].then[1]`. */
  address: string;
  place: Place;
  type: string;
  fields: Mapping;
  lists: ListOutline[];
}

export interface ListOutline {
  name: string;
  path: Path;
  steps: StepOutline[];
}

/** The format's keys may be in any case; this is how the file writes one. */
export function keyIn(mapping: unknown, key: string): string {
  return (
    Object.keys(mapping ?? {}).find((one) => one.toLowerCase() === key) ?? key
  );
}

export function fieldOf(mapping: unknown, key: string): unknown {
  return isObject(mapping) ? mapping[keyIn(mapping, key)] : undefined;
}

export function addressOf({ list, index }: Place): string {
  return [...list, index]
    .map((key) =>
      typeof key === 'number' ? `[${key}]` : `.${key.toLowerCase()}`,
    )
    .join('')
    .slice(1);
}

/** The steps as they nest, whether or not they are valid. */
export function outline(
  owner: Mapping,
  name = 'steps',
  ownerPath: Path = [],
): ListOutline {
  const path = [...ownerPath, keyIn(owner, name)];
  const items = fieldOf(owner, name);
  const steps = (Array.isArray(items) ? items : []).map((item, index) => {
    const fields = isObject(item) ? item : {};
    const type = String(fieldOf(fields, 'type') ?? '').toLowerCase();
    const place = { list: path, index };
    const lists = listNames(type).map((one) =>
      outline(fields, one, [...path, index]),
    );
    return { address: addressOf(place), place, type, fields, lists };
  });
  return { name, path, steps };
}

export function allSteps({ steps }: ListOutline): StepOutline[] {
  return steps.flatMap((step) => [step, ...step.lists.flatMap(allSteps)]);
}

function listNames(type: string): string[] {
  if (type === 'branch') return ['then', 'else'];
  return type === 'loop' || type === 'parallel' ? ['steps'] : [];
}
