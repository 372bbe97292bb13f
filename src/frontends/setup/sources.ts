import { head } from '../../platform/clip.ts';
import { isObject } from '../../protocol/json.ts';
import { VARIABLES } from '../../services/config/layers.ts';
import type { Layer } from '../../services/config/schema.ts';
import { shownAddress } from '../../services/llm/address.ts';

export interface Setting {
  key: string;
  value: string;
  /** A file or a variable. */
  source: string;
  /** A stronger source sets the same key. */
  overridden: boolean;
}

const MAX_VALUE_CHARS = 200;

/** Every setting of every source, weakest first, with no secret in it. */
export function listSettings(layers: readonly Layer[]): Setting[] {
  const all = layers.flatMap(({ kind, path, settings }) =>
    leaves(settings, []).map(({ keys, value }) => ({
      keys,
      value,
      key: keys.join('.'),
      source: path ?? VARIABLES[keys[0] as keyof typeof VARIABLES] ?? kind,
    })),
  );
  const last = new Map(all.map(({ key }, index) => [key, index]));
  return all.map(({ keys, key, value, source }, index) => ({
    key,
    value: shown(keys, value),
    source,
    // Lists add up.
    overridden: !Array.isArray(value) && last.get(key) !== index,
  }));
}

function leaves(
  value: unknown,
  keys: string[],
): { keys: string[]; value: unknown }[] {
  if (!isObject(value)) return [{ keys, value }];
  return Object.entries(value).flatMap(([key, one]) =>
    leaves(one, [...keys, key]),
  );
}

function shown(keys: string[], value: unknown): string {
  const name = keys.at(-1);
  const text = Array.isArray(value) ? value.join(', ') : String(value);
  // A key is easily pasted where its variable's name belongs.
  const misplaced = name === 'apiKeyEnv' && !/^[A-Z][A-Z\d_]*$/.test(text);
  if (name === 'apiKey' || keys.includes('headers') || misplaced)
    return '(hidden)';
  if (name === 'baseUrl') return shownAddress(text);
  return head(text.replace(/\s+/g, ' '), MAX_VALUE_CHARS);
}
