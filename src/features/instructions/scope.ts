/** When a rule file applies, as Claude Code, Cursor and Copilot each write it. */
import { relative } from 'node:path';
import {
  fieldSwitch,
  fieldText,
  parseFrontMatter,
} from '../../platform/front-matter.ts';
import { isInside, withSlashes } from '../../platform/paths.ts';
import type { InstructionSource } from './sources.ts';

export type RuleScope =
  | { when: 'always' }
  | { when: 'paths'; patterns: string[] }
  /** The model is told what it is about, and reads it if it needs to. */
  | { when: 'needed'; description: string }
  | { when: 'mentioned' };

const PATTERN_KEYS = { claude: 'paths', cursor: 'globs', copilot: 'applyto' };
/** Commas part patterns, but not within `{ts,tsx}`. */
const PATTERN = /(?:\{[^{}]*\}|[^,])+/g;

export function parseRule(
  format: InstructionSource['format'],
  text: string,
): { scope: RuleScope; body: string } {
  if (format === 'plain') return { scope: { when: 'always' }, body: text };
  const { fields, body } = parseFrontMatter(text);
  const patterns = patternsIn(fields[PATTERN_KEYS[format]]);
  const description = fieldText(fields.description);
  const always =
    fieldSwitch(fields.alwaysapply) ||
    patterns.some((pattern) => /^\*\*(\/\*)?$/.test(pattern)) ||
    (format === 'claude' && patterns.length === 0) ||
    Object.keys(fields).length === 0;
  if (always) return { scope: { when: 'always' }, body };
  if (patterns.length > 0) return { scope: { when: 'paths', patterns }, body };
  return {
    scope: description
      ? { when: 'needed', description }
      : { when: 'mentioned' },
    body,
  };
}

/** As in `.gitignore`, a name matches at any depth, and a folder covers its files. */
export function covers(
  patterns: readonly string[],
  base: string,
  path: string,
): boolean {
  if (!isInside(base, path)) return false;
  const name = withSlashes(relative(base, path));
  const matches = (given: string): boolean => {
    const bare = given.replace(/^\.?\/|\/$/g, '');
    const pattern = /\/./.test(given) ? bare : `**/${bare}`;
    return [pattern, `${pattern}/**`].some((one) =>
      new Bun.Glob(one).match(name),
    );
  };
  const last = patterns.findLast((one) => matches(one.replace(/^!/, '')));
  return last !== undefined && !last.startsWith('!');
}

/** An unquoted `*.ts` is not YAML, so a list of such comes as one line of text. */
function patternsIn(value: unknown): string[] {
  const items = Array.isArray(value)
    ? value.map(fieldText)
    : fieldText(value)
        .replace(/^\[(.*)\]$/, '$1')
        .split(/(?:^| )- /);
  return items
    .flatMap((item) => item.match(PATTERN) ?? [])
    .map((pattern) => pattern.trim().replace(/^["']|["']$/g, ''))
    .filter(Boolean);
}
