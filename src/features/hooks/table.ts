import type { HookSettings } from '../../services/config/hooks-schema.ts';

const EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'UserPromptSubmit',
  'Stop',
  'SessionStart',
  'PreCompact',
] as const;
export type HookEvent = (typeof EVENTS)[number];

export interface Hook {
  event: HookEvent;
  matcher?: RegExp;
  command: string;
  seconds: number;
}

/** The hooks that can run, and why each other one cannot. */
export function tabulate(sources: readonly HookSettings[]): {
  hooks: Hook[];
  skipped: string[];
} {
  const hooks: Hook[] = [];
  const skipped: string[] = [];
  for (const [name, groups] of sources.flatMap((one) => Object.entries(one))) {
    const event = EVENTS.find(
      (known) => known.toLowerCase() === name.toLowerCase(),
    );
    for (const { matcher, hooks: given } of groups) {
      for (const { type = 'command', command, timeout } of given) {
        try {
          if (!event) throw new Error('minicode has no such event');
          if (type.trim().toLowerCase() !== 'command')
            throw new Error('only command hooks are supported');
          if (!command) throw new Error('it has no "command"');
          const seconds = timeout ?? (event === 'UserPromptSubmit' ? 30 : 600);
          hooks.push({ event, matcher: compile(matcher), command, seconds });
        } catch (error) {
          skipped.push(`Skipped a ${name} hook: ${(error as Error).message}.`);
        }
      }
    }
  }
  return { hooks, skipped: [...new Set(skipped)] };
}

/** Plain names match whole; anything else is a regular expression. */
function compile(typed = ''): RegExp | undefined {
  // A Chinese keyboard gives a full-width bar, which would match no tool.
  const matcher = typed.normalize('NFKC');
  if (['', '*'].includes(matcher.trim())) return undefined;
  if (!/^[\w\s|,-]+$/.test(matcher)) return new RegExp(matcher);
  return new RegExp(`^(${matcher.match(/[\w-]+/g)?.join('|')})$`, 'i');
}
