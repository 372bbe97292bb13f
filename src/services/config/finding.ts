import { plainName } from '../../protocol/words.ts';

/** What became of one thing in a user's set-up. `minicode doctor` lists them. */
export interface Finding {
  kind:
    | 'instructions'
    | 'skill'
    | 'command'
    | 'agent'
    | 'hook'
    | 'mcp'
    | 'settings';
  /** The file that holds it. */
  path: string;
  /** Which part of the file, or what it is called. */
  name?: string;
  taken: boolean;
  /** Why it was not taken, or when it applies. */
  detail?: string;
}

/** Front matter that only describes a file, so that there is nothing to act on. */
const DESCRIPTIVE =
  /^(name|title|license|metadata|compatibility|version|author|tags|category|color|source|homepage)$/;

/** Why each field of a file's front matter that is not `known` has no effect. */
export function unusedFields(
  fields: Readonly<Record<string, unknown>>,
  known: readonly string[],
  reasons: Readonly<Record<string, string>>,
): Record<string, string> {
  const unused = Object.keys(fields).filter(
    (key) => !DESCRIPTIVE.test(key) && !known.includes(plainName(key)),
  );
  const reasonFor = (name: string): string =>
    (Object.hasOwn(reasons, name) && reasons[name]) ||
    'minicode has no such field';
  return Object.fromEntries(
    unused.map((key) => [key, reasonFor(plainName(key))]),
  );
}

/** A field, however its key is spelled: `disallowedTools` or `disallowed-tools`. */
export function fieldNamed(
  fields: Readonly<Record<string, unknown>>,
  name: string,
): unknown {
  return Object.entries(fields).find(([key]) => plainName(key) === name)?.[1];
}

/** A file that was taken, and each part of it that was not. */
export function findingsOf(
  kind: Finding['kind'],
  path: string,
  name: string,
  unused: Readonly<Record<string, string>>,
): Finding[] {
  return [
    { kind, path, name, taken: true },
    ...Object.entries(unused).map(([part, detail]) => ({
      kind,
      path,
      name: `${name}: ${part}`,
      taken: false,
      detail,
    })),
  ];
}

export function untrusted(root: string): string {
  return `the project is not trusted. Read it, then run "minicode trust" in ${root}`;
}
