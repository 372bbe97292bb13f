import { plainName } from '../../protocol/words.ts';

/** `Tool` or `Tool(specifier)`, as Claude Code writes it. */
export interface Rule {
  text: string;
  /** In lower case. */
  tool: string;
  specifier?: string;
}

/** `sandboxed` rules allow a command only in the sandbox. They come from the user's approvals. */
export type RuleList = 'allow' | 'sandboxed' | 'ask' | 'deny';
export type Rules = Record<RuleList, Rule[]>;

const FORM = /^([\w*.-]+)\s*(?:\((.+)\))?$/s;
export const RULE_HELP =
  'expected Tool or Tool(pattern), such as Bash(npm test *)';

/** Tools whose path rules are those of another. */
const FAMILY: Readonly<Record<string, string>> = {
  write: 'edit',
  multiedit: 'edit',
  notebookedit: 'edit',
  glob: 'read',
  grep: 'read',
};

/** Claude Code's names for tools that are called otherwise here. */
const CLAUDE_NAMES: Readonly<Record<string, string>> = {
  Task: 'Agent',
  TeamCreate: 'Agent',
};

/** The names by which a rule or a hook's matcher may mean this tool. */
export function namesOf(tool: string): string[] {
  const other = Object.hasOwn(CLAUDE_NAMES, tool) && CLAUDE_NAMES[tool];
  return other ? [tool, other] : [tool];
}

/** The tool whose path rules hold for this one, in lower case. */
export function familyOf(tool: string): string {
  const name = tool.toLowerCase();
  return (Object.hasOwn(FAMILY, name) && FAMILY[name]) || name;
}

export function isRule(text: string): boolean {
  return FORM.test(text.trim());
}

export function parseRule(given: string): Rule {
  const text = given.trim();
  const [, name = '', inner] = FORM.exec(text) ?? [];
  const tool = name.toLowerCase();
  const specifier = inner?.trim();
  if (!specifier || specifier === '*') return { text, tool };
  return { text, tool: familyOf(tool), specifier };
}

/** Whether `rule` speaks of this tool; `mcp__server` covers all its tools. */
export function isAbout(rule: Rule, toolName: string): boolean {
  return namesOf(toolName)
    .map((name) => name.toLowerCase())
    .some(
      (name) =>
        matchesWildcard(rule.tool, name) ||
        (rule.tool.startsWith('mcp__') && name.startsWith(`${rule.tool}__`)),
    );
}

/** Whether a rule such as `Agent(Explore)` or `Skill(deploy)` names what the call starts. */
export function matchesSubject(
  { specifier = '*' }: Rule,
  tool: string,
  input: Readonly<Record<string, unknown>>,
): boolean {
  const subject =
    tool === 'Task'
      ? input.subagent_type || 'general'
      : tool === 'Skill' && input.skill;
  if (typeof subject !== 'string') return false;
  const spell = (name: string): string =>
    plainName(name)
      .replace(/^\//, '')
      .replace(/^explore$/, 'explorer')
      .replace(/^generalpurpose$/, 'general');
  return matchesWildcard(
    spell(specifier.replace(/[: ]\*$/, '')),
    spell(subject),
  );
}

/** `git log *` and `git log:*` are prefixes that end at a word's end. */
export function matchesCommand(
  { specifier = '*' }: Rule,
  command: string,
): boolean {
  const pattern = specifier.replace(/:\*$/, ' *');
  // A rule copied from a web page may have no-break spaces.
  return [pattern, pattern.replaceAll('\u00a0', ' ')].some(
    (one) =>
      matchesWildcard(one, command) ||
      (one.endsWith(' *') && matchesWildcard(one.slice(0, -2), command)),
  );
}

export function matchesHost({ specifier = '*' }: Rule, url: string): boolean {
  const host = URL.parse(url)?.hostname.replace(/\.$/, '') ?? '';
  return matchesWildcard(
    specifier.toLowerCase().replace(/^domain:\s*/, ''),
    host,
  );
}

/** A pattern that matches `text` alone. */
export function literal(text: string): string {
  return text.replaceAll('*', '\\*');
}

/** `*` is any text, and `\*` a star. */
function matchesWildcard(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern
    .split(/(?<!\\)\*/)
    .map((piece) => piece.replaceAll('\\*', '*'));
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
