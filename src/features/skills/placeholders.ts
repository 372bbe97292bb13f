import { proseOf } from '../../services/code/markdown.ts';
import type { Skill } from './skill.ts';

const PLACEHOLDER =
  /(\\?)\$(?:ARGUMENTS(?:\[(\d+)\]|\b)|(\d)(?!\d|[.,]\d)|\{(\w+)\}|([a-z]\w*))/g;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;
const NUMBERED = /(?<!\\)\$\d(?!\d|[.,]\d)/;
const ZERO = /(?<!\\)\$0(?!\d|[.,]\d)/;
/** The `$0` of awk, and that of a script which looks for itself. */
const SHELL_ZERO = /\{[^{}\n]*\$0[^{}\n]*\}|(dir|base)name "?\$0/g;

/** In one pass, so that an argument is never taken for a placeholder. */
export function fillPlaceholders(
  skill: Skill,
  args: string,
  variables: Readonly<Record<string, string | undefined>>,
): string {
  const words = [...args.matchAll(WORD)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const first = firstNumber(skill);
  let placed = false;
  const fill = (
    found: string,
    backslash: string,
    index?: string,
    digit?: string,
    variable?: string,
    name?: string,
  ): string => {
    if (variable)
      return Object.hasOwn(variables, variable)
        ? backslash + (variables[variable] ?? found.slice(backslash.length))
        : found;
    const at = digit
      ? Number(digit) - (first ?? Infinity)
      : name
        ? skill.argumentNames.indexOf(name)
        : Number(index ?? 0);
    if (at < 0) return found;
    if (backslash) return found.slice(1);
    placed = true;
    return (index ?? digit ?? name) ? (words[at] ?? '') : args;
  };
  const body = skill.body.replace(PLACEHOLDER, fill);
  return args && !placed ? `${body}\n\nArguments: ${args}` : body;
}

/**
 * The number of the first argument. Claude Code once counted from 1 and now
 * counts from 0, so a file says which it means by using `$0`.
 */
function firstNumber({ body, source, hint }: Skill): 0 | 1 | undefined {
  const takesArguments = source.kind === 'command' || hint !== '';
  const text = body.replace(SHELL_ZERO, '');
  const prose = proseOf(text);
  if (ZERO.test(takesArguments && !NUMBERED.test(prose) ? text : prose))
    return 0;
  // In most skills `$1` belongs to a shell example.
  return takesArguments ? 1 : undefined;
}
