import { applyEdits, type JSONPath, visit } from 'jsonc-parser';
import { isSecretValue, VARIABLE } from '../secrets/settings.ts';
import { isSealed } from './seal.ts';

/** A key in the text of a config or MCP file. */
export interface WrittenKey {
  path: JSONPath;
  key: string;
  sealed: boolean;
}

type Replace = (key: string) => string;
type ReplaceAt = (key: string, path: JSONPath) => string;

/** `--token=x`, `TOKEN=x` or `Authorization: x`. */
const NAMED_ARGUMENT = /^([\w-]+)(=|: *)(?!\/\/)(.+)$/;
/** Such as `--key-file` or `--max-tokens`: about a key, or about none. */
const NO_KEY =
  /(file|path|dir|url|env|type|mode|method|tokens)$|^--no-|tokeniz|author(?!i[sz])|key(space|word|board)/i;
/** A switch, or a file's path. */
const PLAIN_VALUE = /^(true|false|none|0|1|[.~]*\/.*\.\w+|[A-Z]:\\.*)$/i;
/** Some servers give each user an address that holds the key. */
const RANDOM_SEGMENT =
  /(?<=:\/\/[^?#]*[^/]\/)(?=[\w-]*\d[a-z])(?=[\w-]*\w{12})[\w-]{24,}={0,2}(?=[/?#]|$)/gi;

export function keysIn(json: string): WrittenKey[] {
  const found: WrittenKey[] = [];
  rewrite(json, (key, path) => {
    found.push({ path, key, sealed: isSealed(key) });
    return key;
  });
  return found;
}

/** Seals each key where it stands. Comments and all else stay as they are. */
export function sealKeysIn(json: string, seal: ReplaceAt): string {
  return rewrite(json, (key, path) => (isSealed(key) ? key : seal(key, path)));
}

function rewrite(json: string, replace: ReplaceAt): string {
  const edits: Parameters<typeof applyEdits>[1] = [];
  let previous = '';
  visit(json, {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      const path = pathOf();
      if (typeof value === 'string' && value.trim()) {
        const before = path.at(-1) === 0 ? '' : previous;
        const text = inValue(path, value, before, (key) => replace(key, path));
        if (text !== value)
          edits.push({ offset, length, content: JSON.stringify(text) });
      }
      previous = String(value);
    },
  });
  return applyEdits(json, edits);
}

function inValue(
  path: JSONPath,
  value: string,
  previous: string,
  replace: Replace,
): string {
  const [parent = '', name = ''] = ['', ...path].slice(-2).map(String);
  if (/^(headers|env)$/i.test(parent))
    return isSealed(value) || isKey(name, value)
      ? replace(value)
      : inAddress(value, replace);
  if (/^args$/i.test(parent)) return inArgument(value, previous, replace);
  if (/^api[-_ ]?key$/i.test(name))
    return value.startsWith('$') && VARIABLE.test(value)
      ? value
      : replace(value.trim());
  if (/^client[-_ ]?secret$/i.test(name))
    return isSecretValue(name, value) ? replace(value) : value;
  if (/^url$/i.test(name)) return inServerAddress(value, replace);
  return /^base[-_ ]?url$/i.test(name) ? inAddress(value, replace) : value;
}

function isKey(name: string, value: string): boolean {
  return (
    isSecretValue(name, value) && !NO_KEY.test(name) && !PLAIN_VALUE.test(value)
  );
}

function inArgument(value: string, previous: string, replace: Replace): string {
  const follows = /^--?[\w-]+$/.test(previous) && !value.startsWith('-');
  if (isSealed(value) || (follows && isKey(previous, value)))
    return replace(value);
  const [, name = '', joint, key = ''] = NAMED_ARGUMENT.exec(value) ?? [];
  return isKey(name, key)
    ? name + joint + replace(key)
    : inServerAddress(value, replace);
}

function inServerAddress(value: string, replace: Replace): string {
  const sealedSegment = /(?<=\/)sealed:[\w:-]+/g;
  return inAddress(value, replace)
    .replace(sealedSegment, (key) => replace(key))
    .replace(RANDOM_SEGMENT, (key) => replace(key));
}

/** Only the key's own part, so that the address is still one. */
function inAddress(value: string, replace: Replace): string {
  if (!value.includes('://')) return value;
  const unlessVariable = (key: string): string =>
    isSecretValue('key', key) ? replace(key) : key;
  return value
    .replace(/(?<=:\/\/[^/:@]*:)[^/?#]+(?=@)/, unlessVariable)
    .replace(/(?<=[?&]([^=&#]+)=)[^&#]+/g, (key, name) =>
      isKey(name, key) ? replace(key) : key,
    );
}
