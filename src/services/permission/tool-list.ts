/** The tools that an agent's or a skill's file names, such as `Read, Bash(git *)`. */
import { fieldText } from '../../platform/front-matter.ts';
import { realPath, resolvePath } from '../../platform/paths.ts';
import type { ToolCall } from '../../protocol/message.ts';
import { compilePathRule } from './path-rule.ts';
import type { Places } from './places.ts';
import {
  familyOf,
  isAbout,
  isRule,
  matchesCommand,
  matchesHost,
  matchesSubject,
  parseRule,
  RULE_HELP,
  type Rule,
} from './rule.ts';

/** Commas and spaces part entries, but not within parentheses. */
const ENTRY = /(?:\((?:[^()]|\([^()]*\))*\)|[^\s,])+/g;

/** Throws if the list is unclear: to guess could give more than its author meant. */
export function parseToolList(value: unknown): Rule[] | undefined {
  if (value === undefined || value === null) return undefined;
  const text = fieldText(value)
    .replace(/^\[|\]$/g, '')
    .replace(/ +\(/g, '(');
  const entries = (text.match(ENTRY) ?? []).map((entry) =>
    entry.replace(/^(["'])(.*)\1$/, '$2'),
  );
  if (!entries.every(isRule) || (!text && !Array.isArray(value)))
    throw new Error(`in its list of tools, ${RULE_HELP}`);
  return entries.flatMap((entry) => {
    // `Agent(a, b)` names two.
    const [, tool, names] = /^(Agent|Task)\((.+)\)$/i.exec(entry) ?? [];
    const all = names?.split(',').map((name) => `${tool}(${name})`);
    return (all ?? [entry]).map(parseRule);
  });
}

/** The entries that give this tool, whole or in part. */
export function entriesFor(list: readonly Rule[], tool: string): Rule[] {
  return list.filter((rule) =>
    // A path entry gives only the tool that it names, though its family shares the rule.
    isAbout(parseRule(rule.text.replace(/\(.*/s, '')), tool),
  );
}

/** Whether the entries surely cover a call. In doubt they do not. */
export async function coversCall(
  entries: readonly Rule[],
  { name, input }: ToolCall,
  places: Places,
): Promise<boolean> {
  if (entries.some(({ specifier }) => !specifier)) return true;
  const { command, url } = input;
  if (name === 'Bash' && typeof command === 'string') {
    const { analyzeCommand } = await import('./command/index.ts');
    const line = analyzeCommand(command, 'posix', places);
    return (
      !line.hidesPrograms &&
      line.writes.length === 0 &&
      line.parts.every(({ text }) =>
        entries.some((rule) => matchesCommand(rule, text)),
      )
    );
  }
  if (typeof url === 'string')
    return entries.some((rule) => matchesHost(rule, url));
  if (!['read', 'edit'].includes(familyOf(name)))
    return entries.some((rule) => matchesSubject(rule, name, input));
  const given = input.file_path ?? input.notebook_path ?? input.path ?? '.';
  const path = realPath(resolvePath(String(given), places.cwd, places.home));
  return entries.some(({ specifier = '' }) =>
    compilePathRule(specifier, places, false)(path),
  );
}

/** The first entry that may be about a call. */
export async function entryAgainst(
  list: readonly Rule[],
  call: ToolCall,
  places: Places,
): Promise<Rule | undefined> {
  const { mayMatch } = await import('./match-call.ts');
  return list.find(({ text }) => mayMatch(text, call, places));
}
