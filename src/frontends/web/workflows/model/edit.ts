import { diffArrays } from 'diff';
import { stringify } from 'yaml';
import { isObject } from '../../../../protocol/json.ts';
import { Source } from '../../../../services/workflow/document.ts';
import { lineEndOf, type Path } from './lines.ts';
import {
  insertItem,
  moveItem,
  type Place,
  removeItem,
  removeKey,
  writeItem,
  writeValue,
} from './splices.ts';

export type { Path, Place };
export type Mapping = Record<string, unknown>;

const REFUSAL =
  'This change would alter other parts of the file, as when an anchor shares them. Make it in the YAML view.';

/** Undefined if the text does not parse. Aliases become copies. */
export function dataOf(text: string): Mapping | undefined {
  const { problems, data } = new Source(text);
  if (problems.length > 0 || !isObject(data)) return undefined;
  return JSON.parse(JSON.stringify(data));
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce(
    (owner, key) => Object.getOwnPropertyDescriptor(owner ?? {}, key)?.value,
    data,
  );
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, at) => path[at] === key);
}

/** Sets a key of a mapping, or with `undefined` removes it. */
export function setValue(text: string, path: Path, value: unknown): string {
  const data = dataOf(text);
  const old = valueAt(data, path);
  if (canonical(old) === canonical(value)) return text;
  // Key by key, so that the lines of the others stay as they are.
  if (isObject(old) && isObject(value))
    return Object.keys({ ...value, ...old }).reduce(
      (next, key) => setValue(next, [...path, key], value[key]),
      text,
    );
  if (
    Array.isArray(old) &&
    Array.isArray(value) &&
    old.length * value.length > 0
  )
    return setItems(text, path, old, value);
  const key = String(path.at(-1));
  const owner = valueAt(data, path.slice(0, -1));
  if (Array.isArray(owner)) {
    owner[Number(key)] = value;
    const forms = [
      stringify(value, { lineWidth: 0 }).trimEnd(),
      JSON.stringify(value),
    ];
    return checked(
      text,
      data,
      ...forms.map((form) => (whole: string) => writeItem(whole, path, form)),
    );
  }
  if (!isObject(owner))
    return setValue(text, path.slice(0, -1), { [key]: value });
  owner[key] = value;
  if (value === undefined)
    return checked(text, data, (whole) => removeKey(whole, path));
  return checked(
    text,
    data,
    (whole) => writeValue(whole, path, value, false),
    (whole) => writeValue(whole, path, value, true),
  );
}

/** Changes, adds or removes only the items that differ, so the others keep their comments. */
function setItems(
  text: string,
  list: Path,
  old: unknown[],
  next: unknown[],
): string {
  let [result, index] = [text, 0];
  let removed = 0;
  const remove = (): void => {
    for (; removed > 0; removed--) result = removeStep(result, { list, index });
  };
  for (const change of diffArrays(old.map(canonical), next.map(canonical))) {
    if (change.removed) removed = change.count;
    else if (!change.added) {
      remove();
      index += change.count;
    }
    for (
      let left = change.added ? change.count : 0;
      left > 0;
      left--, index++
    ) {
      result =
        removed > 0
          ? setValue(result, [...list, index], next[index])
          : addStep(result, { list, index }, next[index]);
      removed = Math.max(0, removed - 1);
    }
  }
  remove();
  return result;
}

export function addStep(text: string, place: Place, step: unknown): string {
  const ready = withList(text, place.list);
  const data = dataOf(ready);
  listAt(data, place.list).splice(place.index, 0, step);
  return checked(ready, data, (whole) => insertItem(whole, place, step));
}

export function removeStep(text: string, place: Place): string {
  const data = dataOf(text);
  listAt(data, place.list).splice(place.index, 1);
  return withoutEmptyElse(
    checked(text, data, (whole) => removeItem(whole, place)),
    place.list,
  );
}

/** `to` is a gap in the text as it is before the move. */
export function moveStep(text: string, from: Place, to: Place): string {
  if (staysPut(from, to)) return text;
  const ready = withList(text, to.list);
  const data = dataOf(ready);
  const target = listAt(data, to.list);
  target.splice(
    placeAfterMove(from, to).index,
    0,
    ...listAt(data, from.list).splice(from.index, 1),
  );
  const moved = checked(ready, data, (whole) => moveItem(whole, from, to));
  return withoutEmptyElse(moved, renumbered(from.list, to, 1));
}

/** Where the moved step is afterwards. */
export function placeAfterMove(from: Place, to: Place): Place {
  if (staysPut(from, to)) return from;
  const path = renumbered([...to.list, to.index], from, -1);
  return { list: path.slice(0, -1), index: Number(path.at(-1)) };
}

function staysPut(from: Place, to: Place): boolean {
  if (startsWith(to.list, [...from.list, from.index])) return true;
  return (
    String(from.list) === String(to.list) &&
    [0, 1].includes(to.index - from.index)
  );
}

/** What `path` becomes when an item is added or taken at `place`. */
function renumbered(path: Path, { list, index }: Place, by: number): Path {
  const position = Number(path[list.length]);
  return startsWith(path, list) && position >= index
    ? path.with(list.length, position + by)
    : path;
}

function listAt(data: unknown, path: Path): unknown[] {
  return valueAt(data, path) as unknown[];
}

function withList(text: string, list: Path): string {
  return valueAt(dataOf(text), list) == null ? setValue(text, list, []) : text;
}

function withoutEmptyElse(text: string, list: Path): string {
  const isEmptyElse =
    /^else$/i.test(String(list.at(-1))) &&
    listAt(dataOf(text), list).length === 0;
  return isEmptyElse ? setValue(text, list, undefined) : text;
}

/** The result of the first way that reads back as `expected`, and as nothing else. */
function checked(
  text: string,
  expected: unknown,
  ...ways: ((whole: string) => string)[]
): string {
  const added = text.endsWith('\n') ? '' : lineEndOf(text);
  let cause: unknown;
  for (const way of ways) {
    try {
      const whole = way(text + added);
      const result = added ? whole.replace(/\r?\n$/, '') : whole;
      if (canonical(dataOf(result)) === canonical(expected)) return result;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(REFUSAL, { cause });
}

export function canonical(data: unknown): string {
  return JSON.stringify(data, (_key, value) =>
    isObject(value)
      ? Object.fromEntries(
          Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)),
        )
      : value,
  );
}
